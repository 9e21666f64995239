/** What comparing effects adds to `verify`, and whether that grows with the database. The peer is the same drill without. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../src/util/text.js";
import { median, table } from "./support/figures.js";
import { cells, scratch, type Timing, timeFiredrill } from "./support/timing.js";

const RUNS = 7;

const SERVER = `node ${shellQuote(join(import.meta.dirname, "effects/server.js"))}`;

function configFor(rows: number, ignoreEffects: boolean): string {
  const env = { ROWS: rows, DATABASE_URL: "${{ db.url }}", PAYMENTS_URL: "${{ payments.url }}" };
  return JSON.stringify({
    service: { start: SERVER, setup: `${SERVER} seed`, requestTimeout: "60s", env },
    dependencies: {
      db: { type: "postgres", allowScans: "accounts", ignoreEffects },
      payments: { type: "http", critical: false, stub: [{ request: "POST /charges", json: {} }], ignoreEffects },
    },
  });
}

function drillOf(requests: string[]): string {
  return `scenarios:\n  - name: shop\n    steps:\n${requests.map((request) => `      - request: ${request}\n`).join("")}`;
}

/** Records the drills, and then times them with and without their effects by turns. */
async function compare(rows: number, files: number, requests: string[], runs = RUNS): Promise<string[]> {
  using folder = scratch({ "firedrill.yaml": configFor(rows, false), "0.drill.yaml": drillOf(requests) });
  await timeFiredrill(["record"], folder.path);
  const drill = readFileSync(join(folder.path, "0.drill.yaml"), "utf8");
  if (!drill.includes("changed:")) throw new Error("no effects were recorded");
  for (let file = 1; file < files; file++) writeFileSync(join(folder.path, `${file}.drill.yaml`), drill);
  const timings: [Timing[], Timing[]] = [[], []];
  for (let turn = 0; turn < 2 * runs; turn++) {
    writeFileSync(join(folder.path, "firedrill.yaml"), configFor(rows, turn % 2 === 0));
    timings[turn % 2]?.push(await timeFiredrill(["verify"], folder.path));
  }
  const [without = 0, including = 0] = timings.map((all) => median(all.map(({ ms }) => ms)));
  const megabytes = Math.max(...timings[1].map((timing) => timing.megabytes));
  return [
    cells({ ms: without, megabytes: 0 })[0] ?? "",
    ...cells({ ms: including, megabytes }),
    `${((including - without) / 1000).toFixed(2)} s`,
    (including / without).toFixed(2),
  ];
}

export async function run(): Promise<void> {
  const shopping = (count: number): string[] =>
    Array.from({ length: count / 2 }, (_, n) => [`POST /orders/${n + 1}`, `GET /accounts/${n + 1}`]).flat();
  table("verify with effects", [
    ["Drills", "Seeded rows", "Without", "With", "Memory", "Added", "Ratio"],
    ["1 file of 20 steps", "100", ...(await compare(100, 1, shopping(20)))],
    ["1 file of 20 steps", "100,000", ...(await compare(100_000, 1, shopping(20)))],
    ["10 files of 6 steps", "100", ...(await compare(100, 10, shopping(6)))],
    ["1 step that changes every row", "100,000", ...(await compare(100_000, 1, ["POST /interest"], 3))],
  ]);
}
