/** Requests made from the examples in a document. */
import { isObject, type Json, type JsonObject } from "../util/json.js";
import type { Contract } from "./contract.js";
import {
  contentOf,
  describeField,
  type Field,
  isJsonType,
  type Media,
  type Operation,
  parametersOf,
  requestBodyOf,
  responsesOf,
} from "./operation.js";
import type { Part } from "./part.js";
import { conjuncts, hiddenBy, typesOf } from "./schema/keywords.js";

export interface ExampleField {
  name: string;
  /** `path`, `query`, `header`, `cookie`, or in 2.0 `formData`. */
  place: string;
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
  /** Those that are required or have an example. */
  fields: ExampleField[];
  /** One for each named example. */
  bodies: { name?: string; type: string; value: Json }[];
  needsBody: boolean;
  /** The properties of its first successful JSON answer that could stand in a path: no object, and no list. */
  returns: string[];
  /** The credentials that it asks for. `scheme` goes before the credential in its header. */
  security: { place: string; name: string; scheme?: string }[];
}

export function listExamples(contract: Contract): ExampleOperation[] {
  return contract.operations.map((operation) => {
    const body = requestBodyOf(operation);
    const media = (body?.media ?? []).toSorted((a, b) => Number(isJsonType(b.type)) - Number(isJsonType(a.type)));
    return {
      name: operation.name,
      method: operation.method,
      template: (operation.prefixes[0] ?? "") + operation.template,
      fields: parametersOf(operation).flatMap(exampleField),
      bodies: media.map(exampleBodies).find((bodies) => bodies.length > 0) ?? [],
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
    ...named.map((example) => ({ name: example.key, value: example.resolved().read("value") })),
    { value: part.read("example") ?? part.read("x-example") },
  ];
  return all.filter((one): one is { value: Json } => one.value !== undefined);
}

function exampleField(field: Field): ExampleField[] {
  const { name, place, part, schema } = field;
  const required = field.required || place === "path";
  const value = ownExamples(part)[0]?.value ?? exampleOf(schema, required);
  return value !== undefined || required ? [{ name, place, value, description: describeField(field) }] : [];
}

function exampleBodies({ type, part, schema }: Media): ExampleOperation["bodies"] {
  const own = ownExamples(part);
  const value = own.length > 0 ? undefined : exampleOf(schema, true);
  const examples = value === undefined ? own : [{ value }];
  return examples.map((example) => ({ ...example, type: type === "*/*" ? "application/json" : type }));
}

/** A schema's example, or one put together from its properties'. Where one is `needed`, a default or an enum will do. */
function exampleOf(schema: Part, needed: boolean, around: unknown[] = []): Json | undefined {
  const parts = conjuncts(schema);
  if (parts.some(({ value }) => around.includes(value))) return undefined;
  const first = (pick: (part: Part) => unknown): Json | undefined =>
    parts.map(pick).find((value) => value !== undefined) as Json | undefined;
  const given =
    first((part) => part.read("example") ?? part.get("examples").read("0")) ??
    (needed ? first((part) => part.read("const") ?? part.read("default") ?? part.get("enum").read("0")) : undefined);
  if (given !== undefined) return given;

  const inner = (child: Part, isNeeded: boolean): Json | undefined =>
    exampleOf(child, isNeeded, [...around, ...parts.map(({ value }) => value)]);
  if (parts.some((part) => typesOf(part)?.includes("array"))) {
    const item = first((part) => inner(part.get("items"), needed));
    return item === undefined ? undefined : [item];
  }
  const properties = parts.flatMap((part) => part.get("properties").children());
  if (properties.length === 0)
    return first((part) => inner(part.get(part.get("oneOf").exists ? "oneOf" : "anyOf").get("0"), needed));
  // An optional object is left out: following each would walk most of a large document.
  if (!needed) return undefined;

  const required = parts.flatMap((part) => part.get("required").texts());
  const object: JsonObject = {};
  for (const property of properties.filter((one) => !hiddenBy(one, "request"))) {
    const value = inner(property, required.includes(property.key));
    if (value !== undefined) object[property.key] = value;
    else if (required.includes(property.key) && !(property.key in object)) return undefined;
  }
  return Object.keys(object).length > 0 ? object : undefined;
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
  const hasMembers = part.get("properties").exists || part.get("items").exists;
  return hasMembers || (typesOf(part) ?? []).some((type) => type === "object" || type === "array");
}

function securityOf({ part }: Operation): ExampleOperation["security"] {
  const { root } = part.document;
  const ways = (part.get("security").exists ? part : root).get("security").children();
  if (ways.some(({ value }) => isObject(value) && Object.keys(value).length === 0)) return [];
  const schemes = root.get("components").get("securitySchemes");
  return (ways[0]?.children() ?? []).map(({ key }) => {
    const scheme = (schemes.exists ? schemes.resolved() : root.get("securityDefinitions")).get(key).resolved();
    if (scheme.read("type") === "apiKey")
      return { place: String(scheme.read("in")), name: String(scheme.read("name")) };
    const isBasic = /^basic$/i.test(String(scheme.read("scheme") ?? scheme.read("type")));
    return { place: "header", name: "authorization", scheme: isBasic ? "Basic" : "Bearer" };
  });
}
