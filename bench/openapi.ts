/**
 * What a 5 MB OpenAPI document adds to a run: loading the checker and the document, then judging an exchange for each
 * of 100 operations. Each sample is a fresh process. The peer is openapi-backend in its quick mode, which also
 * compiles on demand. A second table holds firedrill against JSON Schema libraries that could take its validator's place.
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import yaml from "js-yaml";
import { codeOf, messageOf } from "../src/core/errors.js";
import { median, table } from "./support/figures.js";
import { installPeers } from "./support/peers.js";

const PEER = "openapi-backend@5";
const RESOURCES = 1320;
const HIT = 100;
/** After this long, a sample is given up. */
const PATIENCE_MS = 120_000;
const SAMPLES = 3;

/** As in large real documents, the schemas are wordy and refer to one another. If `linked`, each leads to all others. */
function makeDocument(linked = false): object {
  const range = (length: number): number[] => [...Array(length).keys()];
  const ref = (index: number): object => ({ $ref: `#/components/schemas/Thing${index}` });
  const field = (index: number, n: number): object => ({
    type: "string",
    maxLength: 100 + n,
    description: `Field ${n} of thing ${index}, which callers may show to their own users as it is.`,
  });
  const schema = (index: number): object => ({
    type: "object",
    required: ["id", "field0"],
    properties: {
      id: { type: "integer" },
      parent: ref(Math.floor(index / 2)),
      ...(linked && { left: ref((2 * index) % RESOURCES), right: ref((2 * index + 1) % RESOURCES) }),
      ...Object.fromEntries(range(20).map((n) => [`field${n}`, field(index, n)])),
    },
  });
  const pathItem = (index: number): object => ({
    get: {
      operationId: `get${index}`,
      parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
      responses: { 200: { description: "The thing.", content: { "application/json": { schema: ref(index) } } } },
    },
  });
  return {
    openapi: "3.0.3",
    info: { title: "Things", version: "1" },
    paths: Object.fromEntries(range(RESOURCES).map((index) => [`/things${index}/{id}`, pathItem(index)])),
    components: { schemas: Object.fromEntries(range(RESOURCES).map((index) => [`Thing${index}`, schema(index)])) },
  };
}

/** A program that prints its processor time, which other work sways less. `judge(index, body)` counts violations. */
function program(setUp: string): string {
  return `
    const [file, broken] = process.argv.slice(2);
    const started = process.cpuUsage();
    ${setUp}
    let found = 0;
    for (let index = 0; index < ${HIT}; index++) {
      const id = broken && index === 0 ? "one" : 1;
      found += await judge(index, { id, field0: "a", field1: "b", parent: { id: 2, field0: "c" } });
    }
    if (found !== (broken ? 1 : 0)) throw new Error("found " + found + " violations");
    const { user, system } = process.cpuUsage(started);
    console.log((user + system) / 1000);`;
}

function ours(bundle: string): string {
  return program(`
    const { loadContract } = await import(${JSON.stringify(pathToFileURL(bundle))});
    const contract = await loadContract(file, (await import("node:fs")).readFileSync);
    const judge = (index, json) => contract.check({
      request: { method: "GET", path: "/things" + index + "/1", headers: [] },
      answer: { status: 200, headers: [["content-type", "application/json"]], body: { bytes: Buffer.from("{}"), json } },
    }).length;`);
}

function peer(folder: string): string {
  return program(`
    const { OpenAPIBackend } = (await import("node:module")).createRequire(${JSON.stringify(join(folder, "x"))})("openapi-backend");
    const api = new OpenAPIBackend({ definition: file, quick: true });
    await api.init();
    const judge = (index, json) => {
      const request = { method: "GET", path: "/things" + index + "/1", headers: {} };
      return [api.validateRequest(request), api.validateResponse(json, "get" + index, 200)].filter((one) => !one.valid).length;
    };`);
}

/** Each is given `schemas`, and compiles that of an operation when it is first needed, as far as it can. */
const VALIDATORS: Record<string, string> = {
  "ajv@8": `
    const { Ajv2020 } = await import("ajv/dist/2020.js");
    const ajv = new Ajv2020({ strict: false, validateSchema: false, allErrors: true, code: { optimize: false } });
    ajv.addSchema(schemas, "api");
    const judge = (index, json) => Number(!ajv.validate("api#/$defs/Thing" + index, json));`,
  "@hyperjump/json-schema@1": `
    const library = await import("@hyperjump/json-schema/draft-2020-12");
    library.setShouldValidateSchema(false);
    library.registerSchema(schemas, "urn:bench:api", "https://json-schema.org/draft/2020-12/schema");
    const judge = async (index, json) => Number(!(await library.validate("urn:bench:api#/$defs/Thing" + index, json)).valid);`,
  "json-schema-library@11": `
    const root = (await import("json-schema-library")).compileSchema(schemas);
    const judge = (index, json) => root.$defs["Thing" + index].validate(json).errors.length;`,
};

function validator(setUp: string): string {
  return program(`
    const text = (await import("node:fs")).readFileSync(file, "utf8").replaceAll("#/components/schemas", "#/$defs");
    const schemas = { $defs: JSON.parse(text).components.schemas };
    ${setUp}`);
}

export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "firedrill-bench-"));
  // Inside the project, so that it finds our dependencies.
  const outdir = join(import.meta.dirname, "..", "dist", "bench-openapi");
  try {
    mkdirSync(outdir, { recursive: true });
    const entryPoints = [join(import.meta.dirname, "..", "src", "contract", "index.ts")];
    await build({ entryPoints, outdir, bundle: true, format: "esm", platform: "node", packages: "external" });
    const document = makeDocument();
    const files = {
      "openapi.yaml": yaml.dump(document, { lineWidth: -1 }),
      "openapi.json": JSON.stringify(document, null, 1),
      "linked.json": JSON.stringify(makeDocument(true), null, 1),
      "ours.mjs": ours(join(outdir, "index.js")),
      "peer.mjs": peer(installPeers("openapi", [PEER])),
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

    const time = (...args: string[]): string => {
      const options = { cwd: folder, encoding: "utf8", stdio: "pipe", timeout: PATIENCE_MS } as const;
      const once = (): number => Number(execFileSync(process.execPath, args, options));
      try {
        return `${Math.round(median(Array.from({ length: SAMPLES }, once)))} ms`;
      } catch (error) {
        if (codeOf(error) === "ETIMEDOUT") return `not done in ${PATIENCE_MS / 1000} s`;
        if (messageOf(error).includes("Maximum call stack")) return "stack overflow";
        throw error;
      }
    };
    const rows = ["openapi.yaml", "openapi.json"].map((file) => [
      `${file}, ${(statSync(join(folder, file)).size / 1e6).toFixed(1)} MB`,
      time("ours.mjs", file),
      time("ours.mjs", file, "broken"),
      time("peer.mjs", file),
    ]);
    const header = ["Document", "firedrill", "firedrill, finding a violation's line", PEER];
    table(`Loading a document and judging ${HIT} operations: processor time, median of ${SAMPLES}`, [header, ...rows]);

    const names = Object.keys(VALIDATORS);
    const libraries = installPeers("validators", [...names, "@hyperjump/browser@1"]);
    const scripts = Object.values(VALIDATORS).map((setUp, index) => {
      const script = join(libraries, `validator-${index}.mjs`);
      writeFileSync(script, validator(setUp));
      return script;
    });
    const times = ["openapi.json", "linked.json"].map((file) => [
      file,
      ...["ours.mjs", ...scripts].map((one) => time(one, file)),
    ]);
    table("The same with a JSON Schema library alone", [["Document", "firedrill", ...names], ...times]);
  } finally {
    for (const made of [folder, outdir]) rmSync(made, { recursive: true, force: true });
  }
}
