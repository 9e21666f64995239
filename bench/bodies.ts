/** Whether one drill's large bodies disturb another's clock, and how time and memory grow with a body. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { shellQuote } from "../src/util/text.js";
import { median, table } from "./support/figures.js";
import { cells, REPOSITORY, scratch, timeFiredrill, timeNode } from "./support/timing.js";

const RUNS = 3;

const start = `node ${shellQuote(join(import.meta.dirname, "bodies/server.js"))}`;
const CONFIG = JSON.stringify({ version: 1, service: { start, requestTimeout: "60s" } });

const drill = (name: string, steps: object[]): string => JSON.stringify({ version: 1, scenarios: [{ name, steps }] });
const ticks = (count: number): object[] => Array(count).fill({ request: "GET /tick", expect: { status: 200 } });

const items = Array.from({ length: 2000 }, (_, id) => ({ id, name: `item ${id}` }));
const last = { expect: { status: 200 }, capture: { id: "$[-1].id" } };

const LOADS: Record<string, object[]> = {
  "Small requests": ticks(20),
  "2,000 items, `unordered`": [{ request: "GET /items/2000", unordered: ["$"], expect: { json: items } }],
  "100,000 rows (6 MB), with a capture": [{ request: "GET /rows", ...last }],
  "The same in gzip": [{ request: "GET /gzip", ...last }],
  "The same, captured whole and sent back": [
    { request: "GET /rows", ...last, capture: { all: "$" } },
    { request: "POST /tick", json: "${{ vars.all }}", expect: { status: 200 } },
  ],
};

async function beside(load: object[]): Promise<string[]> {
  using folder = scratch({
    "firedrill.yaml": CONFIG,
    // The ticks at either end keep the load within the time that both drills run.
    "load.drill.yaml": drill("load", [...ticks(5), ...load, ...ticks(1)]),
    "ticks.drill.yaml": drill("ticks", ticks(120)),
  });
  const args = [join(import.meta.dirname, "bodies/watch.js"), pathToFileURL(join(REPOSITORY, "dist/index.js")).href];
  const runs: Record<"stall" | "slowest", number>[] = [];
  while (runs.length < RUNS) runs.push(JSON.parse((await timeNode(args, folder.path)).stdout));
  return (["stall", "slowest"] as const).map((key) => `${median(runs.map((one) => one[key])).toFixed(0)} ms`);
}

/** The time and the memory of `record`, and then of `verify`. */
async function recordAndVerify(step: object): Promise<string[][]> {
  using folder = scratch({ "firedrill.yaml": CONFIG, "a.drill.yaml": stringify(JSON.parse(drill("a", [step]))) });
  return [await timeFiredrill(["record"], folder.path), await timeFiredrill(["verify"], folder.path)].map(cells);
}

async function unordered(path: string): Promise<string[]> {
  return (await recordAndVerify({ request: `GET ${path}`, unordered: ["$"] })).map(([time = ""]) => time);
}

const SIZES: [what: string, counts: number[], step: (count: number) => object][] = [
  ["stream events", [500, 5000], (events) => ({ request: `GET /events/${events}`, events })],
  ["links with two random ids each", [700, 2800], (count) => ({ request: `GET /page/${count}` })],
  [
    "rows of JSON, with a capture",
    [15_000, 150_000],
    (count) => ({ request: `GET /rows/${count}`, ignore: ["body"], ...last }),
  ],
];

export async function run(): Promise<void> {
  const stalls = [["Beside", "Longest stall", "Slowest 50 ms answer"]];
  for (const [name, load] of Object.entries(LOADS)) stalls.push([name, ...(await beside(load))]);
  table(`A drill of 50 ms requests, beside another (median of ${RUNS})`, stalls);

  const growth = [["Items", "record", "verify"]];
  for (const count of [1000, 5000]) {
    growth.push([`${count}`, ...(await unordered(`/items/${count}`))]);
    growth.push([`${count}, each with a placeholder`, ...(await unordered(`/keyed/${count}`))]);
  }
  table("A shuffled array under `unordered`, from start to exit", growth);

  const sizes = [["Body", "record", "Memory", "verify", "Memory"]];
  for (const [what, counts, step] of SIZES) {
    for (const count of counts) sizes.push([`${count} ${what}`, ...(await recordAndVerify(step(count))).flat()]);
  }
  table("One body, from start to exit", sizes);
}
