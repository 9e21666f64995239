import { expect, test } from "vitest";
import { writtenPayload } from "../../src/engine/client/http/written-payload.js";
import { drillOf, readConfig, readDrill, refusal, requestsIn, SERVICE } from "./support.js";

const stepWith = (keys: string) => requestsIn(readDrill(drillOf(`- request: POST /\n  ${keys}`)))[0];

test("a form sends a field named __proto__, in its place among the others", () => {
  const step = stepWith("form: { a: 1, __proto__: 1.0, __proto___: [b, c] }");
  expect(String(writtenPayload({ form: step?.form }, () => "")?.body)).toBe(
    "a=1&__proto__=1.0&__proto___=b&__proto___=c",
  );
});

test("so is a key of that name kept in any other mapping", () => {
  const step = stepWith("multipart: { __proto__: a }\n  expect: { headers: { __proto__: b }, json: { __proto__: c } }");
  const { env } = readConfig(`${SERVICE}  env: { __proto__: d }\n`).service;
  expect(JSON.stringify([step?.multipart, step?.expect?.headers, step?.expect?.json, env])).toBe(
    '[{"__proto__":"a"},{"__proto__":"b"},{"__proto__":"c"},{"__proto__":"d"}]',
  );
});

test.each([
  ["form: { __proto__: { admin: true } }", /^a\.drill\.yaml:5: "__proto__" must be text or a number\./],
  ["expect: { __proto__: 1 }", /^a\.drill\.yaml:5: Unknown key "__proto__"\./],
])("%s is refused under that name", (keys, message) => expect(refusal(() => stepWith(keys))).toMatch(message));
