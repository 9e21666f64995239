/**
 * Holds real OpenAPI documents against themselves: the requests that `import` makes of their examples, and their
 * examples of JSON answers. An example can be wrong, so each finding is written to a file, to be read.
 * `npx tsx bench/contracts/documents.ts FOLDER FINDINGS.tsv`
 */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { globSync } from "tinyglobby";
import type { Call } from "../../src/author/call.js";
import { exampleVisits } from "../../src/author/import/openapi.js";
import { contentOf } from "../../src/contract/content.js";
import { listExamples } from "../../src/contract/examples/operations.js";
import { type Contract, loadContract } from "../../src/contract/index.js";
import { responsesOf } from "../../src/contract/operation.js";
import { checkRequest } from "../../src/contract/request.js";
import { validate } from "../../src/contract/schema/validate.js";
import { UsageError } from "../../src/core/errors.js";
import { describePath, stringifyJson } from "../../src/util/json.js";
import { table } from "../support/figures.js";

const counts = new Map<string, number>();
const findings: string[] = [];
const count = (name: string): void => void counts.set(name, (counts.get(name) ?? 0) + 1);

function tally(kind: string, where: string, judge: () => { text: string; warning?: boolean }[]): void {
  count(kind);
  try {
    const found = judge();
    if (found.length > 0) count(`${kind} with ${found.some(({ warning }) => !warning) ? "an error" : "only warnings"}`);
    for (const { text, warning } of found) findings.push([kind, warning ? "warning" : "error", where, text].join("\t"));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    count(`${kind} that reach a schema which is not valid`);
    findings.push([kind, "refused", where, error.message].join("\t"));
  }
}

function bodyOf({ payload }: Call): string | undefined {
  if (payload?.kind === "json") return stringifyJson(payload.json);
  if (payload?.kind === "form") return new URLSearchParams(payload.fields).toString();
  return payload?.kind === "text" ? payload.text : payload && "parts";
}

function checkRequests(file: string, contract: Contract): void {
  const operations = listExamples(contract);
  // One at a time, so that no step stands on a made-up id.
  for (const call of operations.flatMap((one) => exampleVisits([one]).visits).flatMap(({ calls }) => calls)) {
    const request = { ...call, body: Buffer.from(bodyOf(call) ?? "") };
    tally("Requests", `${file} ${call.method} ${call.path}`, () => {
      const route = contract.routeOf({ time: 0, request, answer: { status: null, ms: 0, why: "reset", detail: "" } });
      return route ? checkRequest(route, request) : [{ text: "no operation" }];
    });
  }
}

function checkAnswers(file: string, contract: Contract): void {
  for (const operation of contract.operations) {
    const media = responsesOf(operation).flatMap((response) => contentOf(operation, response));
    for (const { part, schema } of media.filter(({ type }) => type.endsWith("json"))) {
      const named = part.get("examples").children();
      const examples = [part.read("example"), ...named.map((one) => one.resolved().read("value"))];
      for (const example of examples.filter((one) => typeof one === "object")) {
        tally("Answers", `${file} ${operation.name}`, () =>
          validate(schema, example, "response").map((one) => ({
            ...one,
            text: `${describePath(one.path)} ${one.text}`,
          })),
        );
      }
    }
  }
}

const [folder, output] = process.argv.slice(2);
if (!folder || !output) {
  console.error("Name a folder of OpenAPI documents, and a file for the findings.");
  process.exit(2);
}
const target = resolve(output);
process.chdir(folder);
for (const file of globSync("**/*.{json,yaml}").sort()) {
  try {
    const contract = await loadContract(file, (name) => (existsSync(name) ? readFileSync(name) : undefined));
    count("Documents");
    checkRequests(file, contract);
    checkAnswers(file, contract);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    count("Documents refused");
    findings.push(["Documents", "refused", file, error.message].join("\t"));
  }
}
writeFileSync(target, findings.join("\n"));
table("Documents held against their own examples", [
  ["What", "Count"],
  ...[...counts].sort().map((row) => row.map(String)),
]);
