import type { ExampleBody } from "../../contract/examples/bodies.js";
import type { ExampleField, ExampleOperation } from "../../contract/examples/operations.js";
import { FORM, isJsonType, mediaType } from "../../contract/media.js";
import { REPEATED } from "../../contract/parameters/style.js";
import { writePairs, writeText } from "../../contract/parameters/write.js";
import { asText } from "../../core/template.js";
import type { HeaderList } from "../../util/http.js";
import { isObject, type Json, type JsonObject, stringifyJson } from "../../util/json.js";
import { asHeaderBytes, type Call } from "../call.js";
import { variableFor } from "../draft/credentials.js";
import type { Part, Payload } from "../payload.js";

function credentialsOf({ security }: ExampleOperation): ExampleField[] {
  return security.map(({ place, name, scheme }) => {
    // Neither style encodes the `$` of a cookie or a header.
    const style = { ...REPEATED, name: place === "cookie" ? "cookie" : "form" };
    return {
      place,
      name,
      style,
      description: name,
      value: `${scheme ? `${scheme} ` : ""}$${variableFor(name, scheme)}`,
    };
  });
}

/** `given` are the operation's fields, each with its value. */
export function toCall(operation: ExampleOperation, given: ExampleField[], body?: ExampleBody): Call {
  const fields = [...given, ...credentialsOf(operation)].map((field) => {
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
    ...from("header").map((field): HeaderList[0] => [field.name.toLowerCase(), asHeaderBytes(writeText(field))]),
    ...from("cookie")
      .flatMap(writePairs)
      .map((pair): HeaderList[0] => ["cookie", pair]),
  ];
  const form = decoded(from("formData").flatMap(writePairs));
  const formPayload: Payload | undefined =
    form.length > 0 ? { kind: operation.isMultipart ? "multipart" : "form", fields: form } : undefined;
  const payload = body ? toPayload(body) : formPayload;
  if (body) headers.push(["content-type", payload?.kind === "multipart" ? "multipart/form-data" : body.type]);
  const target = query ? `${path}?${query}` : path;
  return { method: operation.method, path: target, headers, payload, hasVariables: true, isHandWritten: true };
}

function decoded(pairs: string[]): HeaderList {
  return [...new URLSearchParams(pairs.join("&"))];
}

/** With no style of its own, a list repeats its name, and an object is sent as JSON. */
function formPairs(form: JsonObject, styles: ExampleBody["styles"]): string[] {
  return Object.entries(form).flatMap(([name, item]) => {
    const style = styles.get(name);
    const value = isObject(item) && !style ? stringifyJson(item) : item;
    return writePairs({ name, value, place: "query", style: style ?? REPEATED });
  });
}

function toPayload({ type: contentType, value, styles, parts }: ExampleBody): Payload {
  const { type } = mediaType(contentType);
  if (isJsonType(type)) return { kind: "json", json: value };
  if (!isObject(value)) return { kind: "text", text: asText(value) };
  if (!type.startsWith("multipart/")) return { kind: "form", fields: decoded(formPairs(value, styles)) };
  const fields = Object.entries(value).flatMap(([name, item]) =>
    (Array.isArray(item) ? item : [item]).map((one): [string, Part] => [name, toPart(name, one, parts)]),
  );
  return { kind: "multipart", fields };
}

/** Each item of a list is a part, and an object is a part of JSON. */
function toPart(name: string, value: Json, parts: ExampleBody["parts"]): Part {
  const { type = typeof value === "object" && value ? "application/json" : undefined, isFile } = parts.get(name) ?? {};
  if (isFile) return { filename: name, type, bytes: Buffer.from(asText(value)) };
  return type ? { text: asText(value), type } : asText(value);
}
