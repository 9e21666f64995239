/**
 * How contracts fare on the required tests of the JSON-Schema-Test-Suite, in each dialect. It takes the folder of a
 * clone of https://github.com/json-schema-org/JSON-Schema-Test-Suite: `npx tsx bench/contracts/json-schema.ts FOLDER`.
 */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { type Contract, loadContract } from "../../src/contract/index.js";
import { messageOf } from "../../src/core/errors.js";
import type { Violation } from "../../src/model/contract.js";
import { isObject, type Json, type JsonObject } from "../../src/util/json.js";
import { table } from "../support/figures.js";
import { installPeers } from "../support/peers.js";

interface Group {
  description: string;
  schema: Json;
  tests: { description: string; data: Json; valid: boolean }[];
}

interface Dialect {
  name: string;
  /** Under the suite's `tests`. */
  folder: string;
  head: JsonObject;
  /** Whether the schemas lose their `$schema`, so that the document's own dialect applies. */
  isOwn?: boolean;
}

function named(folder: string, address: string): Dialect {
  return { name: folder, folder, head: { openapi: "3.1.0", jsonSchemaDialect: address } };
}

const DIALECTS: Dialect[] = [
  { name: "OpenAPI 3.0, on draft4", folder: "draft4", head: { openapi: "3.0.3" }, isOwn: true },
  { name: "OpenAPI 3.1, on draft2020-12", folder: "draft2020-12", head: { openapi: "3.1.0" }, isOwn: true },
  ...["2020-12", "2019-09"].map((date) => named(`draft${date}`, `https://json-schema.org/draft/${date}/schema`)),
  ...[7, 6, 4, 3].map((number) => named(`draft${number}`, `http://json-schema.org/draft-0${number}/schema#`)),
];

const readJson = <T = Json>(file: string): T => JSON.parse(readFileSync(file, "utf8"));

/** What the tests refer to by URL: the suite's own `remotes`, each given its address, and the meta-schemas. */
function copiesFor(suite: string, { folder }: Dialect): Map<string, Json> {
  const id = /draft[34]/.test(folder) ? "id" : "$id";
  const remotes = globSync("**/*.json", { cwd: join(suite, "remotes"), ignore: ["*/format-assertion-*"] })
    .filter((file) => file.startsWith(`${folder}/`) || !/^(draft|v1)/.test(file))
    .flatMap((file): Json[] => {
      const address = `http://localhost:1234/${file}`;
      const schema = readJson<JsonObject>(join(suite, "remotes", file));
      const own = schema[id];
      if (own === undefined || own === address) return [{ ...schema, [id]: address }];
      return [schema, { [id]: address, allOf: [{ $ref: own }] }];
    });
  const cwd = join(installPeers("json-schema", ["ajv@8", "json-metaschema@1"]), "node_modules");
  const patterns = ["ajv/dist/refs/json-schema-{20*/**/*,draft-0?}.json", "json-metaschema/draft-0[34]-schema.json"];
  const metaSchemas = globSync(patterns, { cwd, absolute: true }).map((file) => readJson(file));
  return new Map([...remotes, ...metaSchemas].map((schema, index) => [`copy-${index}.json`, schema]));
}

function load({ head, isOwn }: Dialect, schema: Json, copies = new Map<string, Json>()): Promise<Contract> {
  const isPublished = isObject(schema) && String(schema.$schema).includes("json-schema.org");
  const content = { "application/json": { schema: { $ref: "schema.json" } } };
  const schemas = Object.fromEntries([...copies.keys()].map((file) => [file, { $ref: file }]));
  const files = new Map<string, unknown>([
    ...copies,
    ["schema.json", isOwn && isPublished ? { ...schema, $schema: undefined } : schema],
    ["api.json", { ...head, paths: { "/": { get: { responses: { 200: { content } } } } }, components: { schemas } }],
  ]);
  return loadContract("api.json", (file) =>
    files.has(file) ? Buffer.from(JSON.stringify(files.get(file))) : undefined,
  );
}

function judge(contract: Contract, json: Json): Violation[] {
  const body = { bytes: Buffer.from(JSON.stringify(json)), json };
  return contract.check({
    time: 0,
    request: { method: "GET", path: "/", headers: [] },
    answer: { status: 200, ms: 0, headers: [["content-type", "application/json"]], body },
  });
}

const VERDICTS = ["Right", "False pass", "Failed by its format", "Other false alarm", "Refused"] as const;

function verdictOf(contract: Contract | string, { data, valid }: Group["tests"][number]): (typeof VERDICTS)[number] {
  try {
    if (typeof contract === "string") return "Refused";
    const errors = judge(contract, data).filter(({ severity }) => severity === "error");
    if (valid === (errors.length === 0)) return "Right";
    if (!valid) return "False pass";
    return errors.every(({ message }) => message.includes("the format")) ? "Failed by its format" : "Other false alarm";
  } catch {
    return "Refused";
  }
}

async function score(suite: string, dialect: Dialect): Promise<string[]> {
  const copies = copiesFor(suite, dialect);
  const verdicts: string[] = [];
  let remote = 0;
  for (const file of globSync("*.json", { cwd: join(suite, "tests", dialect.folder) }).sort()) {
    for (const { description, schema, tests } of readJson<Group[]>(join(suite, "tests", dialect.folder, file))) {
      const alone = await load(dialect, schema).catch(messageOf);
      const isRemote = typeof alone === "string" ? alone.includes("is remote") : file === "vocabulary.json";
      if (isRemote) remote += tests.length;
      const contract = isRemote ? await load(dialect, schema, copies).catch(messageOf) : alone;
      for (const test of tests) {
        const verdict = verdictOf(contract, test);
        verdicts.push(verdict);
        if (verdict === "Right" || verdict === "Failed by its format") continue;
        const why = typeof contract === "string" ? contract : test.description;
        console.log(`${verdict}: ${dialect.name}, ${file}, ${description}: ${why}`);
      }
    }
  }
  const counts = VERDICTS.map((verdict) => verdicts.filter((one) => one === verdict).length);
  return [dialect.name, ...[verdicts.length, remote, ...counts].map(String)];
}

const [suite = ""] = process.argv.slice(2);
if (!existsSync(join(suite, "remotes"))) {
  console.error("Name the folder of a clone of the JSON-Schema-Test-Suite.");
  process.exit(2);
}
const rows = [["Dialect", "Tests", "Given a copy of a remote schema", ...VERDICTS]];
for (const dialect of DIALECTS) rows.push(await score(suite, dialect));
table("The required tests of the JSON-Schema-Test-Suite", rows);
