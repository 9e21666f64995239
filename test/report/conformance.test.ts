import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diffLines } from "../../src/match/excerpts.js";
import type { Report } from "../../src/model/report.js";
import { renderBrief } from "../../src/report/brief.js";
import { FILE_FORMATS, type Render } from "../../src/report/formats.js";
import { renderGithub } from "../../src/report/github.js";
import { renderTerminal } from "../../src/report/terminal.js";
import { missing } from "../support/needs.js";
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
  scenario,
} from "./fixtures.js";
import { READERS } from "./readers.js";

const formats: [string, Render][] = [
  ...(await Promise.all(FILE_FORMATS.map(async ({ name, load }): Promise<[string, Render]> => [name, await load()]))),
  ["github", renderGithub],
  ["terminal", (each) => renderTerminal(each, { color: false, width: 100, source: () => HOSTILE })],
  ["brief", renderBrief],
];

const RAW = /(?!\n)[\p{Cc}\p{Cs}\u202e]/u;

const warning = finding("ready-pooled");
const FAILURES: Record<string, Report> = {
  "a failed verify": failedVerify,
  "a failed audit": failedAudit,
  "a failed explore": failedExplore,
  "a service that did not start": notStarted,
  "an error after scenarios that passed": report({ exitCode: 4, error: { message: "No fault was delivered." } }),
  "an interruption with no error": report({ exitCode: 130 }),
  "a finding with no scenario": report({ exitCode: 1, findings: [finding("weakened")] }),
  "a finding of an unknown scenario": report({ exitCode: 1, findings: [finding("crash", { scenario: "gone" })] }),
  "a finding and no scenarios at all": report({ exitCode: 1, scenarios: [], findings: [finding("weakened")] }),
  "a failed scenario with no finding": report({ exitCode: 1, scenarios: [scenario("a", { status: "failed" })] }),
  "warnings under --strict": report({ exitCode: 1, findings: [warning] }),
};

describe.skipIf(missing("python")).each(formats)("%s", (name, render) => {
  const read = (each: Report) => {
    const reader = READERS[name];
    if (!reader) throw new Error(`Add a reader for ${name} to readers.ts`);
    return reader(render(each));
  };

  test("a pass looks like one, with warnings or skips too", () => {
    expect(read(report()).failed).toBe(false);
    const scenarios = [scenario("a"), scenario("b", { status: "skipped", reason: "It needs a fault." })];
    expect(read(report({ scenarios, findings: [warning] })).failed).toBe(false);
  });

  test.each(Object.entries(FAILURES))("%s never looks green", (_, failure) => {
    expect(read(failure).failed).toBe(true);
  });

  test("says what failed and what to do", () => {
    const { text } = read(failedVerify);
    for (const words of ["Ready answers 200 while db is down.", "status: 503", "Put it back and fix the service."]) {
      expect(text).toContain(words);
    }
    const stopped = read(notStarted).text;
    for (const words of ["exited with code 1", "Cannot find module", "yourself to see why"])
      expect(stopped).toContain(words);
  });

  test("lists a known finding with its reason, and passes", () => {
    expect(read(knownExplore)).toMatchObject({ failed: false, text: expect.stringContaining("Left for SHOP-41") });
    expect(read(knownExplore).text).toContain("POST /orders answers 201");
  });

  test("shows the call that a trial failed, then what the caller was told, then the effects", () => {
    expect(read(failedExplore).text).toMatch(/✗ db INSERT INTO ledger.*The caller was told 201.*db.ledger: 2 added/s);
  });

  test("keeps the change in a long line in view", () => {
    const line = (word: string) => `${"lorem ipsum ".repeat(90)}${word}${" dolor".repeat(90)}`;
    const diff = diffLines(`$.${"deep.".repeat(90)}note: `, line("cheap"), line("dear"));
    const { text } = read(report({ exitCode: 1, findings: [finding("mismatch", { diff })] }));
    expect(text).toMatch(/ipsum ⟦cheap⟧ dolor.*ipsum ⟦dear⟧ dolor/s);
  });

  test("markup and control characters stay text", () => {
    const hostile = reportSaying(HOSTILE);
    expect(render(hostile)).not.toMatch(RAW);
    expect(read(hostile).text).toContain("<img src=x onerror=");
  });

  test("any text at all gives a well-formed report", () => {
    const piece = fc.constantFrom(..."<>&\"'`|\\[]()*#%:,{} \n\r\t\0\x1b\x85\udc00a", "```", "::", "]]>");
    const texts = fc.array(piece, { minLength: 1, maxLength: 12 }).map((pieces) => pieces.join(""));
    const holds = (text: string) => {
      expect(render(reportSaying(text))).not.toMatch(RAW);
      expect(read(reportSaying(text)).failed).toBe(true);
    };
    fc.assert(fc.property(texts, holds), { seed: 1, numRuns: name === "junit" ? 8 : 40 });
  });
});
