import { Ajv } from "ajv";
import { globSync } from "tinyglobby";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { generatedFiles } from "../../scripts/generate/files.js";
import { filesOf, PAGES, read } from "./pages.js";

const ajv = new Ajv({ allowUnionTypes: true });
const [isConfig, isDrill] = ["firedrill", "drill"].map((name) =>
  ajv.compile(JSON.parse(read(`schemas/${name}.schema.json`))),
);
const errorsOf = (validate, yaml: string) => (validate(parse(yaml)) ? [] : validate.errors);

it.each(generatedFiles())("%s is what `npm run generate` writes", (file, text) => {
  expect(read(file)).toBe(text);
});

describe.each([
  { kind: "configs", validate: isConfig, pattern: "**/firedrill.{yaml,yml}" },
  { kind: "drills", validate: isDrill, pattern: "**/*.drill.{yaml,yml}" },
])("the schema of $kind", ({ kind, validate, pattern }) => {
  const inRepository = globSync(pattern, { ignore: ["**/node_modules"] }).map((file) => [file, read(file)]);
  const inManual = PAGES.flatMap((page) => filesOf(page)[kind].map((text) => [page, text]));

  it("has files to check", () => {
    expect(Math.min(inRepository.length, inManual.length)).toBeGreaterThan(2);
  });

  it.each([...inRepository, ...inManual])("accepts %s", (_, text) => {
    expect(errorsOf(validate, text)).toEqual([]);
  });
});

describe.each([
  {
    validate: isConfig,
    good: `version: 1
service: { start: run, probeTimeout: 1s, env: { A: 1 } }
dependencies: { db: { type: postgres, critical: false } }
rules: { ready-pooled: error }`,
    typos: [
      ["service", "servce"],
      ["probeTimeout", "probTimeout"],
      ["1s", "1"],
      ["A: 1", "A: [1]"],
      ["postgres", "postgress"],
      ["critical", "critcal"],
      ["ready-pooled", "ready-poled"],
      ["version: 1", "version: 2"],
    ],
  },
  {
    validate: isDrill,
    good: `scenarios: [{ name: a, steps: [{ fault: { db: down } }, { request: GET /a, expect: { status: 200 } }] }]`,
    typos: [
      ["scenarios", "senarios"],
      ["down", "dwon"],
      ["GET /a", "/a"],
      ["expect", "expects"],
      ["status", "staus"],
    ],
  },
])("a typo, case %#", ({ validate, good, typos }) => {
  it.each(typos)("is refused where %s becomes %s", (right, wrong) => {
    expect(errorsOf(validate, good)).toEqual([]);
    expect(errorsOf(validate, good.replace(right, wrong))).not.toEqual([]);
  });
});

it("tells an editor what a key means, and its default", () => {
  const { service, dependencies } = isConfig.schema.properties;
  expect(service.properties.probeTimeout).toMatchObject({ description: expect.stringMatching(/probe/), default: "1s" });
  expect(dependencies.anyOf[0].additionalProperties.properties.critical.default).toBe(true);
});
