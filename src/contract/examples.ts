/** Requests made from the examples in a document. */
import { parseJson } from "../core/parse-json.js";
import type { Json } from "../util/json.js";
import type { Contract } from "./contract.js";
import { isJsonType, type Media } from "./media.js";
import {
  contentOf,
  describeField,
  type Field,
  listedTypes,
  type Operation,
  parametersOf,
  requestBodyOf,
  responsesOf,
} from "./operation.js";
import { fieldStyleOf } from "./parameters/form.js";
import { kindsOf } from "./parameters/kinds.js";
import type { Style } from "./parameters/style.js";
import type { Part } from "./part.js";
import { splitTemplate } from "./router.js";
import { exampleOf } from "./schema/example.js";
import { conjuncts } from "./schema/keywords.js";
import { type Credential, securityOf } from "./security.js";

export interface ExampleField {
  name: string;
  /** `path`, `query`, `header`, `cookie`, in 2.0 `formData`, or in 3.2 `querystring`. */
  place: string;
  style: Style;
  /** The media type that it is written in, in place of a style. */
  type?: string;
  /** Unset for a required field that has no example. */
  value?: Json;
  /** `the query parameter limit`. */
  description: string;
}

export interface ExampleOperation {
  name: string;
  method: string;
  /** With the path of the first server. */
  template: string;
  /** The pairs that the document writes into the path itself. */
  query: string[];
  /** Those that are required or have an example. */
  fields: ExampleField[];
  /** One for each named example. `styles` are those that a form's `encoding` names. */
  bodies: { name?: string; type: string; value: Json; styles: Map<string, Style | undefined> }[];
  /** Whether its 2.0 form fields are sent as multipart. */
  isMultipart: boolean;
  needsBody: boolean;
  /** The properties of its first successful JSON answer that could stand in a path: no object, and no list. */
  returns: string[];
  security: Credential[];
}

export function listExamples(contract: Contract): ExampleOperation[] {
  return contract.operations.map((operation) => {
    const body = requestBodyOf(operation);
    const merit = ({ type }: Media): number =>
      4 * Number(isJsonType(type)) + 2 * Number(/form-/.test(type)) - Number(type.includes("*"));
    const media = (body?.media ?? []).toSorted((a, b) => merit(b) - merit(a));
    const { path, query } = splitTemplate(operation.template);
    const consumed = listedTypes(operation, "consumes");
    return {
      name: operation.name,
      method: operation.method,
      template: (operation.prefixes[0] ?? "") + path,
      query,
      fields: parametersOf(operation).flatMap(exampleField),
      bodies: media.map(exampleBodies).find((bodies) => bodies.length > 0) ?? [],
      isMultipart: consumed.length > 0 && consumed.every((type) => type.startsWith("multipart/")),
      needsBody: body?.required ?? false,
      returns: returnedBy(operation),
      security: securityOf(operation),
    };
  });
}

/** The examples that stand on a parameter or a media type itself. */
function ownExamples(part: Part): { name?: string; value: Json }[] {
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

function exampleField(field: Field): ExampleField[] {
  const { name, place, part, schema, style, content } = field;
  const required = field.required || place === "path";
  const value =
    ownExamples(part)[0]?.value ?? (content && ownExamples(content.part)[0]?.value) ?? exampleOf(schema, required);
  return value !== undefined || required
    ? [{ name, place, style, type: content?.type, value, description: describeField(field) }]
    : [];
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
  const parsed = isQuoted ? parseJson(value) : undefined;
  return parsed && "json" in parsed ? parsed.json : value;
}

function exampleBodies(media: Media): ExampleOperation["bodies"] {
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
  return examples.map((example) => ({
    ...example,
    value: unquoted(example.value, media),
    styles,
    type: name.replace(type, WITHIN[type] ?? type),
  }));
}

function returnedBy(operation: Operation): string[] {
  const success = responsesOf(operation).find(({ key }) => key.startsWith("2"));
  const [media] = success ? contentOf(operation, success) : [];
  return (media ? conjuncts(media.schema) : []).flatMap((part) =>
    part
      .get("properties")
      .children()
      .filter((property) => !conjuncts(property).some(isCollection))
      .map(({ key }) => key),
  );
}

function isCollection(part: Part): boolean {
  return [...kindsOf(part)].some((kind) => kind !== "scalar");
}
