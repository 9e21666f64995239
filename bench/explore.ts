/** What `explore` costs: for a whole service, and for each trial. The peer is `verify` of the same drills. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../src/model/report.js";
import { trialsOf } from "../src/report/trials.js";
import { shellQuote } from "../src/util/text.js";
import { median, table } from "./support/figures.js";
import { exploredService } from "./support/service.js";
import { cells, REPOSITORY, repeat, scratch, timeFiredrill, timeNode } from "./support/timing.js";

const RUNS = 3;

const SERVER = `node ${shellQuote(join(import.meta.dirname, "explore/server.js"))}`;

/** The cost of failing one call is measured without hangs and pools, which take the service's own time, and without races. */
const CONFIG = JSON.stringify({
  service: { start: SERVER, setup: `${SERVER} migrate`, env: { DATABASE_URL: "${{ db.url }}" } },
  dependencies: { db: { type: "postgres" } },
  rules: { "no-deadline": "off", "no-recovery": "off", "no-drain": "off", race: "off", unproven: "off" },
});

interface Measure {
  ms: number;
  megabytes: number;
  trials: number;
}

async function measure(folder: string): Promise<Measure> {
  const timing = await repeat(RUNS, () => timeFiredrill(["explore", "--json-file", "report.json"], folder));
  const { explored = [], complete }: Report = JSON.parse(readFileSync(join(folder, "report.json"), "utf8"));
  if (!complete) throw new Error("not all was explored");
  return { ...timing, trials: trialsOf(explored).length };
}

async function shop(): Promise<string[]> {
  using folder = exploredService("shop");
  const [plain = ""] = cells(await repeat(RUNS, () => timeFiredrill(["verify"], folder.path)));
  const explored = await measure(folder.path);
  return ["11 routes, 18 scenarios", String(explored.trials), plain, ...cells(explored)];
}

/** Each route writes two rows in a transaction. One world at a time, so that the difference is the trials' own. */
async function routes(count: number): Promise<Measure & { requestMs: number; trialMs: number }> {
  const name = (index: number): string => [...String(index)].map((digit) => "abcdefghij"[Number(digit)]).join("");
  const steps = Array.from({ length: count }, (_, index) => ({
    request: `POST /${name(index)}`,
    expect: { status: 201 },
  }));
  using folder = scratch({
    "firedrill.yaml": JSON.stringify({ ...JSON.parse(CONFIG), jobs: 1 }),
    "all.drill.yaml": JSON.stringify({ scenarios: [{ name: "all", steps }] }),
  });
  const { scenarios }: Report = JSON.parse((await timeFiredrill(["verify", "--json"], folder.path)).stdout);
  const times = scenarios
    .flatMap(({ timeline }) => timeline)
    .flatMap((event) => (event.kind === "exchange" && event.answer.status !== null ? event.answer.ms : []));
  return { ...(await measure(folder.path)), requestMs: median(times), trialMs: await trialMs(folder.path) };
}

/** The median time from one trial's verdict to the next: two sends, a reading and a restore. */
async function trialMs(folder: string): Promise<number> {
  const script = `
    import { explore } from ${JSON.stringify(join(REPOSITORY, "dist/index.js"))};
    await explore({ onProgress: ({ kind }) => kind === "finished" && console.log(performance.now()) });`;
  const times = (await timeNode(["--input-type=module", "-e", script], folder)).stdout.trim().split("\n").map(Number);
  return median(times.slice(1).map((time, index) => time - (times[index] ?? 0)));
}

export async function run(): Promise<void> {
  table("A whole service", [["Drills", "Trials", "`verify`", "`explore`", "Memory"], await shop()]);
  const rows = [["Calls", "Trials", "Time", "Memory", "A request", "A trial"]];
  for (const count of [5, 20, 80]) {
    const measured = await routes(count);
    const times = [measured.requestMs, measured.trialMs].map((ms) => `${ms.toFixed(0)} ms`);
    rows.push([String(4 * count), String(measured.trials), ...cells(measured), ...times]);
  }
  table("More and more calls", rows);
}
