/**
 * How the libraries that could take our validator's place fare on the required tests of the JSON-Schema-Test-Suite,
 * less those that refer to a remote schema: `npx tsx bench/contracts/libraries.ts FOLDER`.
 */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import type { Json } from "../../src/util/json.js";
import { table } from "../support/figures.js";
import { installPeers } from "../support/peers.js";

interface Group {
  schema: Json;
  tests: { data: Json; valid: boolean }[];
}

const [suite = ""] = process.argv.slice(2);
if (!existsSync(join(suite, "remotes"))) {
  console.error("Name the folder of a clone of the JSON-Schema-Test-Suite.");
  process.exit(2);
}

const folder = installPeers("conformance", ["ajv@8", "ajv-draft-04@1", "json-schema-library@11"]);
const load = createRequire(join(folder, "x"));

const LIBRARIES: Record<string, (draft: string, schema: Json, data: Json) => boolean> = {
  "ajv@8": (draft, schema, data) => {
    const Ajv = load(draft === "draft4" ? "ajv-draft-04" : "ajv/dist/2020.js").default;
    const options = { strict: false, meta: false, validateSchema: false, validateFormats: false, ownProperties: true };
    return new Ajv(options).validate(schema, data);
  },
  "json-schema-library@11": (draft, schema, data) => {
    const { compileSchema, draft04, draft2020 } = load("json-schema-library");
    const options = { drafts: [draft === "draft4" ? draft04 : draft2020], formatAssertion: false };
    return compileSchema(schema, options).validate(data).valid;
  },
};

const VERDICTS = ["Right", "False pass", "False alarm", "Refused"] as const;

function verdictOf(judge: () => boolean, valid: boolean): (typeof VERDICTS)[number] {
  try {
    if (judge() === valid) return "Right";
    return valid ? "False alarm" : "False pass";
  } catch {
    return "Refused";
  }
}

const isRemote = ({ schema }: Group): boolean =>
  /localhost:1234|"\$ref":"https?:\/\/json-schema\.org/.test(JSON.stringify(schema));

const rows = ["draft4", "draft2020-12"].flatMap((draft) => {
  const groups = globSync("*.json", { cwd: join(suite, "tests", draft), absolute: true })
    .flatMap((file): Group[] => JSON.parse(readFileSync(file, "utf8")))
    .filter((group) => !isRemote(group));
  return Object.entries(LIBRARIES).map(([name, judge]) => {
    const verdicts = groups.flatMap(({ schema, tests }) =>
      tests.map(({ data, valid }) => verdictOf(() => judge(draft, structuredClone(schema), data), valid)),
    );
    const counts = VERDICTS.map((verdict) => verdicts.filter((one) => one === verdict).length);
    return [name, draft, ...[verdicts.length, ...counts].map(String)];
  });
});
table("Libraries on the required tests", [["Library", "Dialect", "Tests", ...VERDICTS], ...rows]);
