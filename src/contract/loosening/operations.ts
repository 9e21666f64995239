import type { Span } from "../../core/errors.js";
import { contentOf } from "../content.js";
import type { Contract } from "../contract.js";
import { describeField, type Field, headersOf, parametersOf, requestBodyOf } from "../fields.js";
import { lackedParameters, type Media, mediaFor } from "../media.js";
import { type Operation, responsesOf } from "../operation.js";
import { kindsOf } from "../parameters/kinds.js";
import { describeStyle } from "../parameters/style.js";
import type { Part } from "../part.js";
import type { Direction } from "../schema/keywords.js";
import { SchemaComparison } from "./schemas.js";

export interface Loosening {
  /** In plain words, with no line number, so that it reads the same when lines move. */
  what: string;
  /** In the branch's document. */
  at: Span;
}

/** The request of an operation, or one of its responses, under comparison. */
interface Message {
  direction: Direction;
  /** In the branch. */
  part: Part;
  schemas: SchemaComparison;
  report(text: string, at: Part): void;
}

/**
 * The ways in which `branch` promises callers less than `base`: a response may hold what it could not, or a request
 * that was valid no longer is. A change to a shared schema is reported once, under the first operation that has it.
 * `among` are the base's operations to compare.
 *
 * Comparing documents misses some loosenings, such as `oneOf` turned into `anyOf`. `../revision.ts` catches those that
 * an answer shows.
 */
export function findLoosening(base: Contract, branch: Contract, among = base.operations): Loosening[] {
  const found = new Map<string, Part>();
  const schemas = new SchemaComparison();
  const counterparts = new Map(branch.operations.flatMap((one) => routesOf(one).map((route) => [route, one])));

  for (const before of among.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const routes = routesOf(before);
    const after = routes.map((route) => counterparts.get(route)).find(Boolean);
    if (!after) {
      const moved = branch.operations.find(({ name }) => name === before.name);
      const text = moved ? `is no longer served under ${before.prefixes[0] || "/"}` : "was removed";
      found.set(`${before.name} ${text}`, moved?.part ?? branch.root.get("paths"));
      continue;
    }
    const message = (name: string, direction: Direction, part: Part): Message => ({
      ...{ direction, part, schemas },
      report: (text, at) => void found.set(`${before.name}, ${name}: ${text}`, at),
    });
    compareRequests(before, after, message("request", "request", after.part));
    for (const old of responsesOf(before)) {
      const now = responsesOf(after).find(({ key }) => key.toLowerCase() === old.key.toLowerCase());
      if (!now) {
        found.set(`${before.name}: the status ${old.key} was removed`, after.part.get("responses"));
        continue;
      }
      const response = message(`response ${old.key}`, "response", now);
      compareFields(headersOf(old), headersOf(now), response);
      compareContent(contentOf(before, old), contentOf(after, now), response);
    }
  }
  return [...found].map(([what, at]) => ({ what, at: at.span }));
}

/** The names of a path's parameters mean nothing to a caller. */
export function routesOf({ method, prefixes, template }: Operation): string[] {
  return prefixes.map((prefix) => `${method} ${prefix}${template.replace(/\{[^}]*\}/g, "{}")}`);
}

function compareRequests(before: Operation, after: Operation, message: Message): void {
  const [oldNames = [], newNames = []] = [before, after].map(({ template }) => template.split(/[{}]/));
  const renamed = parametersOf(after).map((field) =>
    field.place === "path" ? { ...field, name: oldNames[newNames.indexOf(field.name)] ?? field.name } : field,
  );
  compareFields(parametersOf(before), renamed, message);

  const [old, now] = [requestBodyOf(before), requestBodyOf(after)];
  if (now?.required && !old?.required) message.report("the body is now required", now.part);
  compareContent(old?.media ?? [], now?.media ?? [], message);
}

function compareFields(before: Field[], after: Field[], message: Message): void {
  const twin = (field: Field, among: Field[]): Field | undefined =>
    among.find(({ place, name }) => place === field.place && name === field.name);
  for (const old of before) {
    const now = twin(old, after);
    const name = describeField(old);
    if (!now) {
      message.report(`${name} was removed`, message.part);
      continue;
    }
    if (message.direction === "response" && old.required && !now.required) {
      message.report(`${name} is no longer required`, now.part);
    }
    const [was, is] = [writtenAs(old, old), writtenAs(now, old)];
    if (was !== is) message.report(`${name} was written in ${was}, and is now in ${is}`, now.part);
    compareSchemas(old, now, message, (path) => name + path.slice(1));
  }
  if (message.direction === "response") return;
  for (const now of after.filter(({ required, place }) => required && place !== "path")) {
    if (!twin(now, before)?.required) message.report(`${describeField(now)} is now required`, now.part);
  }
}

/** How the field is written, as far as that shows in the values that `old` allowed. */
function writtenAs({ style, content }: Field, old: Field): string {
  if (content && content.type !== "text/plain") return content.type;
  const kinds = kindsOf(old.schema);
  if (style.name === "simple" && !kinds.has("object") && kinds.has("array")) return "style simple";
  if (kinds.has("array") || kinds.has("object")) return describeStyle(style);
  return style.name === "matrix" || style.name === "label" ? `style ${style.name}` : "plain text";
}

function compareContent(before: Media[], after: Media[], message: Message): void {
  for (const old of before) {
    const narrowed = old.type === "*/*" ? after[0] : undefined;
    const now = mediaFor(after, old)[0] ?? narrowed;
    const isWider = now && (now.type !== old.type || lackedParameters(old, now).length > 0);
    if (!now || (message.direction === "response" && now !== narrowed && isWider)) {
      message.report(`the content type ${old.name} was removed`, now?.part ?? message.part);
    }
    if (now) compareSchemas(old, now, message, (path) => (path === "$" ? "the body" : path));
  }
}

function compareSchemas(
  old: Field | Media,
  now: Field | Media,
  message: Message,
  name: (path: string) => string,
): void {
  const { direction, schemas } = message;
  const changes = schemas.changes({ direction, path: "$", base: [old.schema], branch: [now.schema], at: now.part });
  for (const { path, text, at } of changes) message.report(`${name(path)} ${text}`, at);
}
