/** The examples of a request's body. */
import { jsonIn } from "../../core/parse-json.js";
import type { Json } from "../../util/json.js";
import { isJsonType, type Media } from "../media.js";
import { fieldStyleOf } from "../parameters/form.js";
import { kindsOf, memberSchemas, propertyNamesOf } from "../parameters/kinds.js";
import type { Style } from "../parameters/style.js";
import type { Part } from "../part.js";
import { exampleOf } from "../schema/example.js";
import { conjuncts } from "../schema/keywords.js";

export interface ExampleBody {
  name?: string;
  type: string;
  value: Json;
  /** Those that a form's `encoding` names. */
  styles: Map<string, Style | undefined>;
  /** What the document says of the parts of a multipart body. */
  parts: Map<string, { type?: string; isFile: boolean }>;
}

/** The examples that stand on a parameter or a media type itself. */
export function ownExamples(part: Part): { name?: string; value: Json }[] {
  const named = part.get("examples").children();
  const all = [
    ...named.map((example) => ({
      name: example.key,
      value: example.resolved().read("dataValue") ?? example.resolved().read("value"),
    })),
    { value: part.read("example") ?? part.read("x-example") },
  ];
  return all.filter((one): one is { value: Json } => one.value !== undefined);
}

/** A type that can be sent for each range. */
const WITHIN: Record<string, string> = {
  "*/*": "application/json",
  "application/*": "application/json",
  "application/*+json": "application/example+json",
  "text/*": "text/plain",
};

/** Many documents give the example of an object or a list as a string of JSON. */
function unquoted(value: Json, { type, schema }: Media): Json {
  const kinds = kindsOf(schema);
  const isQuoted = typeof value === "string" && isJsonType(type) && kinds.size > 0 && !kinds.has("scalar");
  const parsed = isQuoted ? jsonIn(value) : undefined;
  return parsed === undefined ? value : parsed;
}

function partsOf({ type, part, schema }: Media): ExampleBody["parts"] {
  const names = type.startsWith("multipart/")
    ? [...propertyNamesOf(schema), ...Object.keys(Object(part.read("encoding")))]
    : [];
  const isBinary = (one: Part): boolean => one.read("format") === "binary" || one.get("contentMediaType").exists;
  return new Map(
    names.map((name) => {
      const schemas = memberSchemas([schema], name);
      const isFile = [...schemas, ...memberSchemas(schemas, 0)].some((one) => conjuncts(one).some(isBinary));
      const listed = part.get("encoding").get(name).get("contentType").text?.split(/,\s*/);
      return [name, { type: listed?.find((one) => !one.includes("*")), isFile }];
    }),
  );
}

export function exampleBodies(media: Media): ExampleBody[] {
  const { type, name, part, schema } = media;
  const styles = new Map(
    part
      .get("encoding")
      .children()
      .map(({ key }) => [key, fieldStyleOf(media, key)]),
  );
  const own = ownExamples(part);
  const value = own.length > 0 ? undefined : exampleOf(schema, true);
  const examples = value === undefined ? own : [{ value }];
  const parts = partsOf(media);
  return examples.map((example) => ({
    ...example,
    value: unquoted(example.value, media),
    styles,
    parts,
    type: name.replace(type, WITHIN[type] ?? type),
  }));
}
