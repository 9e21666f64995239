import { expect, test } from "vitest";
import type { Finding, Report } from "../../src/model/report.js";
import { causesOf } from "../../src/report/causes.js";
import { renderMarkdown } from "../../src/report/markdown.js";
import { mergeReports } from "../../src/report/merge.js";
import { reportSchema } from "../../src/report/schema.js";
import { renderTerminal } from "../../src/report/terminal.js";
import { failedExplore, finding, knownExplore, REPLAY, report } from "./fixtures.js";

const terminal = (each: Report) => renderTerminal(each, { color: false, width: 80 });
const FORMATS = [
  ["terminal", terminal],
  ["markdown", renderMarkdown],
] as const;

test.each(FORMATS)("%s prints a replay whole, with nothing before its lines", (_, render) => {
  const replay = REPLAY + "      - request: GET /orders\n".repeat(60);
  expect(render(report({ findings: [finding("lost-write", { replay })] }))).toContain(`\n${replay}`);
});

test.each(FORMATS)("%s keeps the failed call and the answer of a long request, wherever the call is", (_, render) => {
  for (const failed of [0, 50, 95, 99]) {
    const calls = Array.from({ length: 100 }, (_, index) => `${index === failed ? "✗" : " "} db call ${index}.`);
    const text = render(report({ findings: [finding("lost-write", { detail: [...calls, "Told 201."] })] }));
    expect(text).toMatch(new RegExp(`✗ db call ${failed}\\..*Told 201`, "s"));
    const hidden = [...text.matchAll(/… (\d+) more/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    expect(text.match(/db call/g)).toHaveLength(100 - hidden);
    expect(hidden).toBeGreaterThan(50);
  }
});

test("Markdown counts each request's trials, and says why some have no verdict", () => {
  const text = renderMarkdown(failedExplore);
  expect(text).toContain("| POST /orders | 4 | 8 | 3 | 1 | 2 | no-deadline, lost-write |");
  expect(text).toContain("- 2 not tried: The time was up.");
});

test("findings on other routes or with other stakes stay apart", () => {
  const count = (...findings: Finding[]) => causesOf({ findings }).length;
  for (const rule of ["lost-write", "partial-write", "duplicate-effect"] as const) {
    const one = finding(rule, { dependency: "db", route: "POST /a", atStake: ["db.a"] });
    expect(count(one, { ...one, route: "POST /b" }, { ...one, atStake: ["db.b"] }, { ...one, line: 9 })).toBe(3);
  }
});

test("a finding with a replay is not folded into one without", () => {
  const crash = finding("crash", { dependency: "db" });
  const causes = causesOf({ findings: [crash, { ...crash, replay: REPLAY }] });
  expect(causes.map((cause) => cause.finding.replay)).toEqual([undefined, REPLAY]);
});

test("the schema checks what was explored, and shards add up", () => {
  expect(reportSchema.parse(failedExplore)).toEqual(failedExplore);
  const wrong = JSON.parse(JSON.stringify(failedExplore).replace('"not tried"', '"fine"'));
  expect(reportSchema.safeParse(wrong).error?.issues[0]?.path.join(".")).toBe("explored.0.calls.3.ways.lost.verdict");

  const { explored = [] } = failedExplore;
  const shards = [explored.slice(0, 1), explored.slice(1)].map((share, index) => ({
    name: `${index}.json`,
    report: { ...failedExplore, explored: share, shard: { index: index + 1, count: 2, plan: "a", filtered: false } },
  }));
  expect(mergeReports(shards)).toMatchObject({ command: "explore", explored, findings: failedExplore.findings });
  const accepted = shards.map(({ name, report: { shard } }) => ({ name, report: { ...knownExplore, shard } }));
  expect(mergeReports(accepted)).toMatchObject({ ok: true, known: knownExplore.known });
});
