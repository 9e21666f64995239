import { describe, expect, test } from "vitest";
import { renderBrief } from "../../src/report/brief.js";
import { renderJson } from "../../src/report/formats.js";
import { renderGithub } from "../../src/report/github.js";
import { renderJunit } from "../../src/report/junit.js";
import { renderMarkdown } from "../../src/report/markdown.js";
import { renderSarif } from "../../src/report/sarif.js";
import { missing } from "../support/needs.js";
import { failedAudit, failedVerify, finding, HOSTILE, notStarted, report, reportSaying } from "./fixtures.js";
import { parseXml } from "./readers.js";

const oddPath = report({
  exitCode: 1,
  folder: "services/my api",
  findings: [finding("contract", { file: "../spec/a,b#1.yaml", line: 7 }), finding("unproven")],
});

const huge = report({
  exitCode: 1,
  findings: Array.from({ length: 150 }, (_, index) =>
    finding("mismatch", { message: `Number ${index} differs.`, diff: Array(35).fill(`- ${"x".repeat(300)}`) }),
  ),
});

test("JSON loses nothing to its escapes", () => {
  expect(JSON.parse(renderJson(reportSaying(HOSTILE)))).toEqual(reportSaying(HOSTILE));
});

test.skipIf(missing("python"))("JUnit has a case for each scenario, and one for a finding outside them", () => {
  const elements = parseXml(renderJunit(failedVerify));
  expect(elements[0]?.attributes).toMatchObject({ tests: "6", failures: "3", skipped: "1", time: "1.840" });
  const at = elements.findIndex(({ attributes }) => attributes.name === "not ready while the database is down");
  expect(elements.slice(at, at + 3)).toMatchObject([
    { tag: "testcase", attributes: { file: "services/orders/src/health.drill.yaml", time: "3.120" } },
    { tag: "failure", attributes: { type: "ready-lies" }, text: expect.stringContaining("+ status: 200") },
    { tag: "system-out", text: expect.stringContaining("opaque-error") },
  ]);
});

describe("SARIF", () => {
  test("places each result from the top of the repository, and describes its rule", () => {
    const [run] = JSON.parse(renderSarif(oddPath)).runs;
    expect(run.results.map((result) => result.locations[0].physicalLocation)).toMatchObject([
      { artifactLocation: { uri: "services/spec/a%2Cb%231.yaml" }, region: { startLine: 7 } },
      { artifactLocation: { uri: "services/my%20api/firedrill.yaml" }, region: { startLine: 1 } },
    ]);
    expect(run.tool.driver.rules.map(({ id }) => id)).toEqual(["contract", "unproven"]);
    expect(run.invocations).toMatchObject([{ executionSuccessful: true, exitCode: 1 }]);
  });

  test("marks a run that stopped as unsuccessful", () => {
    const [run] = JSON.parse(renderSarif(notStarted)).runs;
    expect(run.invocations).toMatchObject([{ executionSuccessful: false, exitCode: 3 }]);
    expect(run.results).toMatchObject([{ ruleId: "run-failed", level: "error" }]);
  });
});

test("an annotation names its file from the top of the repository", () => {
  expect(
    renderGithub(oddPath)
      .split("\n")
      .map((line) => line.split("::")[1]),
  ).toEqual([
    "error file=services/spec/a%2Cb#1.yaml,line=7,title=firedrill contract",
    "warning title=firedrill unproven",
    undefined,
  ]);
});

describe("Markdown", () => {
  test("a verify", () => expect(renderMarkdown(failedVerify)).toMatchFileSnapshot("golden/markdown-verify.txt"));
  test("an audit", () => expect(renderMarkdown(failedAudit)).toMatchFileSnapshot("golden/markdown-audit.txt"));
  test("fits a job's summary, and counts what it leaves out", () => {
    expect(Buffer.byteLength(renderMarkdown(huge))).toBeLessThan(1024 * 1024);
    expect(renderMarkdown(huge)).toContain("And 125 more findings.");
  });
});

describe("the brief", () => {
  test("a verify", () => expect(`${renderBrief(failedVerify)}\n`).toMatchFileSnapshot("golden/brief.txt"));
  test("does not hand an agent the digest", () => expect(renderBrief(failedVerify)).not.toContain(failedVerify.digest));
  test("says what a run that is not full left out", () => {
    const notes = [{ message: "data was not searched." }];
    const briefs = [true, false].map((complete) => renderBrief(report({ complete, notes })));
    expect(briefs.map((brief) => brief.includes("Note: data was not searched."))).toEqual([false, true]);
  });
  test("stays within 2,000 characters, and counts what it leaves out", () => {
    for (const each of [huge, reportSaying("\0".repeat(5000))]) {
      expect(renderBrief(each).length).toBeLessThanOrEqual(2000);
      expect(renderBrief(each)).toMatch(/\d+ more findings: run `firedrill verify`/);
    }
  });
});

test("only the first shard, which reports the comparison, says that a loosening is approved", () => {
  const shardOf = (index: number) =>
    renderMarkdown(report({ digest: "3f9a1c0b7d2e4a68", shard: { index, count: 2, plan: "a", filtered: false } }));
  expect(shardOf(1)).toContain("that change is approved");
  expect(shardOf(2)).not.toContain("approved");
});
