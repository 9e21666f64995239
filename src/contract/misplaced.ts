/** A schema that stands where its version of OpenAPI does not look for one judges nothing. That gets a warning. */
import type { Breach } from "./breach.js";
import type { Part } from "./part.js";

const OF_SCHEMAS = ["type", "properties", "items", "enum", "allOf", "oneOf", "anyOf"];

/** The keys that are out of place on each holder, and where they belong. */
function wrongOn(holder: "message" | "media" | "field", isSwagger: boolean): [keys: string[], next: string] {
  if (holder !== "message") return [isSwagger ? [] : OF_SCHEMAS, "Move it under `schema`."];
  if (isSwagger) return [["content", ...OF_SCHEMAS], "In Swagger 2.0, a body is described under `schema`."];
  return [["schema", ...OF_SCHEMAS], "Move it under `content`, a media type, and `schema`."];
}

/** `part` is a response or a request body that has no content, or a media type or a field that has no schema. */
export function misplacedSchema(part: Part, holder: Parameters<typeof wrongOn>[0], subject = "the body"): Breach[] {
  const [keys, next] = wrongOn(holder, part.document.version === "2.0");
  const at = keys.map((key) => part.get(key)).find(({ exists }) => exists);
  if (!at) return [];
  const text = `${subject} is not checked, since "${at.key}" has no effect where it stands`;
  return [{ text, at, next, warning: true, unchecked: true }];
}
