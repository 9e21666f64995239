/** The media types that a document gives a message or a field, whichever version of OpenAPI wrote them. */
import { type Media, mediaType } from "./media.js";
import type { Operation } from "./operation.js";
import type { Part } from "./part.js";

export function contentOf(operation: Operation, response: Part): Media[] {
  return mediaOf(operation, response.resolved(), "produces");
}

export function mediaUnder(holder: Part): Media[] {
  const content = holder.get("content").children();
  return content.map((entry) => ({
    ...mediaType(entry.key),
    schema: entry.resolved().get("schema"),
    part: entry.resolved(),
  }));
}

/** The media types that a 2.0 operation lists. */
export function listedTypes({ part }: Operation, list: "produces" | "consumes"): string[] {
  return (part.get(list).exists ? part : part.document.root).get(list).texts();
}

export function mediaOf(operation: Operation, holder: Part, list: "produces" | "consumes"): Media[] {
  if (holder.document.version !== "2.0") return mediaUnder(holder);
  const schema = holder.get("schema");
  if (!schema.exists) return [];
  const types = listedTypes(operation, list);
  return (types.length > 0 ? types : ["*/*"]).map((type) => ({ ...mediaType(type), schema, part: schema }));
}
