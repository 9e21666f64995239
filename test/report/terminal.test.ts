import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import type { Finding, Report } from "../../src/model/report.js";
import { causesOf } from "../../src/report/causes.js";
import { sourceOf } from "../../src/report/source.js";
import { renderTerminal } from "../../src/report/terminal.js";
import { folderWith } from "../support/folder.js";
import {
  failedAudit,
  failedExplore,
  failedVerify,
  finding,
  HOSTILE,
  knownExplore,
  notStarted,
  report,
  reportSaying,
} from "./fixtures.js";

const source = (file: string, line: number) =>
  file === "src/health.drill.yaml" && line === 8 ? "      - request: GET /health/ready" : undefined;
const plain = (each: Report, width = 100) => renderTerminal(each, { color: false, width, source });

test.each([
  ["verify", failedVerify, 100],
  ["audit", failedAudit, 100],
  ["audit-narrow", failedAudit, 70],
  ["explore", failedExplore, 100],
  ["known", knownExplore, 100],
  ["not-started", notStarted, 100],
  ["record", report({ command: "record", written: ["src/health.drill.yaml"] }), 100],
  ["approved", report({ digest: "3f9a1c0b7d2e4a68" }), 100],
])("%s", (name, each, width) => expect(plain(each, width)).toMatchFileSnapshot(`golden/${name}.txt`));

test("colour adds colours and nothing else", () => {
  for (const each of [failedVerify, failedAudit, reportSaying(HOSTILE)]) {
    const coloured = renderTerminal(each, { color: true, width: 100, source });
    for (const sequence of coloured.split("\x1b").slice(1)) expect(sequence).toMatch(/^\[[\d;]+m/);
    expect(coloured).toContain("\x1b[1;31m✗ Failed");
    expect(stripVTControlCharacters(coloured).replaceAll("\\:", ":")).toBe(plain(each).replaceAll("\\:", ":"));
  }
});

test("a sample is drawn on its own side of the limit, however near", () => {
  const axis = (ms: number) => {
    const budget = { scenario: "a", name: "a", limitMs: 1000, samplesMs: [ms], suggestedLimitMs: 2000 };
    return plain(report({ budgets: [{ ...budget, boundary: "enforced" }] }));
  };
  expect(axis(999)).toContain("●┃");
  expect(axis(1001)).toContain("┃●");
});

test("a log line that repeats is counted", () => {
  const log = ["refused", "refused", "refused", "closed", "refused"];
  expect(plain(report({ findings: [finding("crash", { log })] })).match(/│ .*/g)).toEqual([
    "│ refused (×3)",
    "│ closed",
    "│ refused",
  ]);
});

describe("one cause, one finding", () => {
  const rules = (...findings: Finding[]) => causesOf({ findings }).map((cause) => cause.finding.rule);

  test("the same rule and dependency are one, with every fault and place", () => {
    const lie = (fault: string, line: number) => finding("ready-lies", { dependency: "db", fault, file: "a", line });
    const other = finding("ready-lies", { dependency: "cache" });
    expect(causesOf({ findings: [lie("down", 1), other, lie("hang", 5)] })).toMatchObject([
      { faults: ["down", "hang"], elsewhere: ["a:5"] },
      { finding: other },
    ]);
  });

  test("different mismatches and loosenings stay apart, even under one dependency", () => {
    for (const rule of ["mismatch", "weakened"] as const) {
      expect(rules(...["a", "b", "b"].map((message) => finding(rule, { dependency: "db", message })))).toHaveLength(2);
    }
  });

  test.each(["ready-lies", "ready-unnamed", "crash"] as const)("%s takes in its own scenario's mismatch", (rule) => {
    expect(rules(finding("mismatch", { scenario: "a" }), finding(rule, { scenario: "a" }))).toEqual([rule]);
    expect(rules(finding("mismatch", { scenario: "b" }), finding(rule, { scenario: "a" }))).toEqual(["mismatch", rule]);
    expect(rules(finding("mismatch"), finding(rule))).toEqual(["mismatch", rule]);
  });

  test("a warning never hides an error", () => {
    const turnedDown = finding("ready-lies", { scenario: "a", severity: "warning" });
    expect(rules(turnedDown, finding("mismatch", { scenario: "a" }))).toEqual(["mismatch", "ready-lies"]);
  });
});

describe("a file's line", () => {
  const lineOf = (text: string) => {
    const root = folderWith({ "a.drill.yaml": `\ufeffversion: 1\r\n${text}\r\n` });
    return sourceOf(root, failedVerify)("a.drill.yaml", 2);
  };

  test.each([
    "  - request: GET /health/ready",
    "  - request: GET /orders${{ vars.id }}",
    "    expect: { status: 503, names: db, maxLatency: 250ms }",
    "  - fault: { db: reject-new }",
  ])("is shown: %s", (text) => expect(lineOf(text)).toBe(text));

  test.each([
    "  - request: GET /orders?key=hunter2",
    '    headers: { authorization: "Bearer hunter2" }',
    "  db: { url: postgres://app:hunter2@localhost/orders }",
    "    json: { hunter2: 1 }",
  ])("is withheld when it holds a word that the report does not: %s", (text) => expect(lineOf(text)).toBeUndefined());

  test("loses its comment", () => expect(lineOf("- heal: db # hunter2")).toBe("- heal: db"));
  test("may be gone", () => expect(sourceOf(folderWith(), failedVerify)("a.drill.yaml", 1)).toBeUndefined());
});

test("requests that share a route are told apart by their steps' places", () => {
  const explored = failedExplore.explored.map((request, index) => (index ? { ...request, route: "GET /a" } : request));
  const rows = plain({ ...failedExplore, explored }).match(/^ {2}\S (POST \/orders|GET \/a) .*/gm);
  const places = failedExplore.scenarios.map(({ file, line }) => `${file}:${line}`);
  expect(rows.map((row) => row.split(" ").at(-1))).toEqual(["lost-write", places[1], places[2]]);
});
