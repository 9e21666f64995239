import { loadContract } from "../../src/contract/index.js";
import { parseJson } from "../../src/core/parse-json.js";

/** Loads `openapi.yaml` from files in memory. An object is written as JSON. */
export function load(document, others = {}) {
  const files = { "openapi.yaml": document, ...others };
  return loadContract("openapi.yaml", (file) => {
    const content = files[file];
    if (content === undefined) return undefined;
    return Buffer.from(
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  });
}

/** `exchange("POST /orders", 201, { id: 1 }, { json: { sku: "A" } })`. A string body is sent as it is. */
export function exchange(line, status, body?, { headers = {}, json, sent, requestHeaders = {} } = {}) {
  const [method, path] = line.split(" ");
  const text = body === undefined ? "" : typeof body === "string" ? body : JSON.stringify(body);
  const typed = (present, rest) => Object.entries({ ...(present && { "content-type": "application/json" }), ...rest });
  const payload = json === undefined ? sent : JSON.stringify(json);
  return {
    time: 0,
    request: { method, path, headers: typed(payload, requestHeaders), body: payload && Buffer.from(payload) },
    answer: {
      status,
      ms: 1,
      headers: typed(text, headers),
      body: { bytes: Buffer.from(text), text, json: parseJson(text)?.json },
    },
  };
}

/** A document whose one operation, `GET /it`, answers 200 with `schema`. */
export function answering(version, schema, schemas = {}) {
  const ok = version === "2.0" ? { schema } : { content: { "application/json": { schema } } };
  const paths = { "/it": { get: { responses: { 200: { description: "ok", ...ok } } } } };
  return version === "2.0"
    ? { swagger: version, paths, definitions: schemas }
    : { openapi: version, paths, components: { schemas } };
}

export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });

export const messages = (violations) => violations.map(({ message }) => message);

/** The violations of a body that `GET /it` answers with. */
export const judge = async (version, schema, body, schemas = {}, files = {}) =>
  (await load(answering(version, schema, schemas), files)).check(exchange("GET /it", 200, JSON.stringify(body)));

/** Each violation with its severity, and without the operation and the status that lead it. */
export const said = (violations) =>
  violations.map(
    ({ severity, message }) =>
      `${severity}: ${message.replace(/^.*? answered \d+(: |.*? forbids: |.*? in which )/, "")}`,
  );
