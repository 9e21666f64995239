import { randomUUID } from "node:crypto";
import type { ExampleField, ExampleOperation } from "../../contract/examples.js";
import { FORM, isJsonType, mediaType } from "../../contract/media.js";
import { REPEATED } from "../../contract/parameters/style.js";
import { isCovered, writePairs, writeText } from "../../contract/parameters/write.js";
import { asText } from "../../core/template.js";
import type { HeaderList } from "../../util/http.js";
import { isObject, type JsonObject, stringifyJson } from "../../util/json.js";
import type { Call, Payload, Visit } from "../call.js";
import { wordsOf } from "../draft/words.js";

type Body = ExampleOperation["bodies"][number];

/** A scenario for each operation and example body. An operation on one item first creates that item, if it can. */
export function exampleVisits(operations: ExampleOperation[]): { visits: Visit[]; notes: string[] } {
  const visits: Visit[] = [];
  const notes: string[] = [];
  for (const operation of operations) {
    const { calls, ids } = prepare(operation, operations);
    const lacking = lacks(operation, ids);
    if (lacking) {
      notes.push(`Left out ${operation.name}: the document has no example of ${lacking}.`);
      continue;
    }
    notes.push(...guessesIn(operation));
    for (const body of operation.bodies.length > 0 ? operation.bodies : [undefined]) {
      const name = body?.name && operation.bodies.length > 1 ? `${operation.name} (${body.name})` : operation.name;
      visits.push({ name, calls: [...calls, toCall(operation, ids, body)] });
    }
  }
  return { visits, notes };
}

/** Where the document does not say how to send an example, or a drill cannot send it that way. */
function guessesIn({ name, fields, bodies }: ExampleOperation): string[] {
  const nested = fields.filter(({ type, style, value = null }) => type === undefined && !isCovered(value, style));
  const parts = bodies.flatMap(({ type, value }) =>
    type.startsWith("multipart/") && isObject(value) ? Object.entries(value) : [],
  );
  const lists = new Set(parts.filter(([, item]) => Array.isArray(item)).map(([key]) => key));
  return [
    ...nested.map(
      ({ description }) =>
        `${name}: OpenAPI does not say how to write the example of ${description} in its style. Check the step.`,
    ),
    ...[...lists].map(
      (key) => `${name}: the list ${key} is sent as one part of JSON, since a drill's multipart holds each name once.`,
    ),
  ];
}

/** `ids` holds a value for each of the path's first parameters, in order, where an earlier call will make one. */
function prepare(
  { template, fields }: ExampleOperation,
  all: ExampleOperation[],
): { calls: Call[]; ids: (string | undefined)[] } {
  const calls: Call[] = [];
  const ids: (string | undefined)[] = [];
  const shape = (path: string): string => path.replace(/\{[^}]*\}/g, "{}").replace(/\/$/, "");
  for (const { 1: name = "", index } of template.matchAll(/\{([^}]*)\}/g)) {
    const creator = all.find((one) => one.method === "POST" && shape(one.template) === shape(template.slice(0, index)));
    const property = [name, wordsOf(name).at(-1)].find((one) => one && creator?.returns.includes(one));
    // Only a whole segment can be tied to an earlier answer.
    const isMarked = fields.some((field) => field.name === name && /^(matrix|label)$/.test(field.style.name));
    const isWhole = !isMarked && template.split("/").includes(`{${name}}`);
    if (!creator || !property || !isWhole || lacks(creator, ids)) {
      ids.push(undefined);
      continue;
    }
    const id = randomUUID();
    calls.push({ ...toCall(creator, ids, creator.bodies[0]), returns: { [property]: id } });
    ids.push(id);
  }
  return { calls, ids };
}

function filled({ template, fields }: ExampleOperation, ids: (string | undefined)[]): ExampleField[] {
  const names = [...template.matchAll(/\{([^}]*)\}/g)].map(([, name]) => name);
  return fields.map((field) =>
    field.place === "path" ? { ...field, value: ids[names.indexOf(field.name)] ?? field.value } : field,
  );
}

/** The first thing that the call needs and has no value for. */
function lacks(operation: ExampleOperation, ids: (string | undefined)[]): string | undefined {
  const fields = filled(operation, ids);
  const undeclared = /\{[^}]*\}/.exec(
    fields.reduce((path, { name }) => path.replaceAll(`{${name}}`, ""), operation.template),
  );
  if (operation.needsBody && operation.bodies.length === 0) return "its body";
  const [body] = operation.bodies;
  if (body && isObject(body.value) && !/[/+]json\b|^multipart\/|form-urlencoded/.test(body.type))
    return `its body as ${body.type}`;
  return fields.find(({ value }) => value === undefined)?.description ?? undeclared?.[0];
}

function credentialsOf({ security }: ExampleOperation): ExampleField[] {
  return security.map(({ place, name, scheme }) => {
    const variable = scheme
      ? ({ Basic: "BASIC_AUTH" }[scheme] ?? "TOKEN")
      : wordsOf(name.replace(/^x-/i, "")).join("_");
    // Neither style encodes the `$` of a cookie or a header.
    const style = { ...REPEATED, name: place === "cookie" ? "cookie" : "form" };
    return { place, name, style, description: name, value: `${scheme ? `${scheme} ` : ""}$${variable.toUpperCase()}` };
  });
}

function toCall(operation: ExampleOperation, ids: (string | undefined)[], body?: Body): Call {
  const fields = [...filled(operation, ids), ...credentialsOf(operation)].map((field) => {
    const { type, place, value = null } = field;
    const isText = type === undefined || (type === FORM && place === "querystring");
    return { ...field, value: isText ? value : isJsonType(type) ? stringifyJson(value) : asText(value) };
  });
  const from = (wanted: string): typeof fields => fields.filter(({ place }) => place === wanted);

  const path = from("path").reduce(
    (text, field) => text.replaceAll(`{${field.name}}`, () => writeText(field)),
    operation.template,
  );
  const whole = from("querystring").flatMap(({ value }) =>
    isObject(value) ? formPairs(value, new Map()) : [encodeURIComponent(asText(value))],
  );
  const own = from("query").filter(({ name }) => !operation.query.some((pair) => pair.split("=")[0] === name));
  const query = [...operation.query, ...own.flatMap(writePairs), ...whole].join("&");
  const headers: HeaderList = [
    ...from("header").map((field): HeaderList[0] => [field.name.toLowerCase(), writeText(field)]),
    ...from("cookie")
      .flatMap(writePairs)
      .map((pair): HeaderList[0] => ["cookie", pair]),
  ];
  if (body) headers.push(["content-type", body.type]);
  const form = decoded(from("formData").flatMap(writePairs));
  const formPayload: Payload | undefined =
    form.length > 0 ? { kind: operation.isMultipart ? "multipart" : "form", fields: form } : undefined;
  const payload = body ? toPayload(body) : formPayload;
  return { method: operation.method, path: query ? `${path}?${query}` : path, headers, payload, hasVariables: true };
}

function decoded(pairs: string[]): HeaderList {
  return [...new URLSearchParams(pairs.join("&"))];
}

/** With no style of its own, a list repeats its name, and an object is sent as JSON. */
function formPairs(form: JsonObject, styles: Body["styles"]): string[] {
  return Object.entries(form).flatMap(([name, item]) => {
    const style = styles.get(name);
    const value = isObject(item) && !style ? stringifyJson(item) : item;
    return writePairs({ name, value, place: "query", style: style ?? REPEATED });
  });
}

function toPayload({ type: contentType, value, styles }: Body): Payload {
  const { type } = mediaType(contentType);
  if (isJsonType(type)) return { kind: "json", json: value };
  if (!isObject(value)) return { kind: "text", text: asText(value) };
  if (!type.startsWith("multipart/")) return { kind: "form", fields: decoded(formPairs(value, styles)) };
  return { kind: "multipart", fields: Object.entries(value).map(([name, item]) => [name, asText(item)]) };
}
