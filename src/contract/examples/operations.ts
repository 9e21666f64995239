/** Requests made from the examples in a document. */
import { unique } from "../../util/group.js";
import { isObject, type Json } from "../../util/json.js";
import { contentOf, listedTypes } from "../content.js";
import type { Contract } from "../contract.js";
import { describeField, type Field, impliedHeadersOf, parametersOf, requestBodyOf } from "../fields.js";
import { isJsonType, type Media, mediaType } from "../media.js";
import { type Operation, responsesOf } from "../operation.js";
import { mayBeCollection } from "../parameters/kinds.js";
import type { Style } from "../parameters/style.js";
import { splitTemplate } from "../router.js";
import { exampleOf } from "../schema/example.js";
import { conjuncts } from "../schema/keywords.js";
import { type Credential, securityOf } from "../security.js";
import { type ExampleBody, exampleBodies, ownExamples } from "./bodies.js";
import { doubtOn, externalExamples } from "./doubts.js";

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
  /** One for each named example. */
  bodies: ExampleBody[];
  /** Sentences on examples that were left out, or that look wrong. */
  doubts: string[];
  /** Whether its 2.0 form fields are sent as multipart. */
  isMultipart: boolean;
  needsBody: boolean;
  /** The properties of its first successful JSON answer that could stand in a path: no object, and no list. */
  returns: string[];
  security: Credential[];
}

export function listExamples(contract: Contract): ExampleOperation[] {
  return contract.operations.map(exampleOperation);
}

/** JSON is the likeliest to be sent as it is meant, and then a form. */
function merit({ type }: Media): number {
  return 4 * Number(isJsonType(type)) + 2 * Number(/form-/.test(type)) - Number(type.includes("*"));
}

/** The bodies of the first media type that has any, and the doubts about them. */
function firstBodies(media: Media[]): { bodies: ExampleBody[]; doubts: (string | undefined)[] } {
  for (const one of media) {
    const bodies = exampleBodies(one);
    if (bodies.length === 0) continue;
    const judged = bodies.filter(({ type, value }) => isJsonType(mediaType(type).type) || isObject(value));
    return { bodies, doubts: judged.map(({ value }) => doubtOn("the body", value, one.schema)) };
  }
  return { bodies: [], doubts: [] };
}

function exampleOperation(operation: Operation): ExampleOperation {
  const body = requestBodyOf(operation);
  const media = (body?.media ?? []).toSorted((a, b) => merit(b) - merit(a));
  const { path, query } = splitTemplate(operation.template);
  const consumed = listedTypes(operation, "consumes");
  const chosen = firstBodies(media);
  const fields = fieldsOf(operation).flatMap((field) => exampleField(field).map((one) => ({ one, field })));
  const doubts = [
    ...fields.map(
      ({ one: { description, value }, field }) => value !== undefined && doubtOn(description, value, field.schema),
    ),
    ...chosen.doubts,
    ...media.flatMap(({ part }) => externalExamples(part)),
  ];
  return {
    name: operation.name,
    method: operation.method,
    template: (operation.prefixes[0] ?? "") + path,
    query,
    fields: fields.map(({ one }) => one),
    bodies: chosen.bodies,
    doubts: unique(doubts.filter((doubt) => typeof doubt === "string")),
    isMultipart: consumed.length > 0 && consumed.every((type) => type.startsWith("multipart/")),
    needsBody: body?.required ?? false,
    returns: returnedBy(operation),
    security: securityOf(operation),
  };
}

/** Only OpenAPI 3 says to ignore a parameter such as Authorization. */
function fieldsOf(operation: Operation): Field[] {
  const isSwagger = operation.part.document.version === "2.0";
  const implied = isSwagger && securityOf(operation).length === 0 ? impliedHeadersOf(operation) : [];
  const optional = implied
    .filter(({ name }) => name !== "content-type")
    .map((field) => ({ ...field, required: false }));
  return [...parametersOf(operation), ...optional];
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

function returnedBy(operation: Operation): string[] {
  const success = responsesOf(operation).find(({ key }) => key.startsWith("2"));
  const [media] = success ? contentOf(operation, success) : [];
  return (media ? conjuncts(media.schema) : []).flatMap((part) =>
    part
      .get("properties")
      .children()
      .filter((property) => !conjuncts(property).some(mayBeCollection))
      .map(({ key }) => key),
  );
}
