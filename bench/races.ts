/** Races that are scheduled, beside a burst of 20 that is judged by an invariant written for each race. */
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, table } from "./support/figures.js";
import { exploredService, exploreWith } from "./support/service.js";
import { timeFiredrill } from "./support/timing.js";

const RUNS = 3;

/** Each change to the test market, and the scenario that meets it. */
const RACES = {
  coupon: "coupon",
  stock: "stock",
  oversell: "last in stock",
  pay: "pay",
  join: "join",
  handle: "handle",
  invoice: "invoice",
  link: "link",
  deadlock: "transfer",
  "save-all": "profile",
  "late-item": "ship",
};

interface Bursts {
  rounds: number;
  found: number;
  ms: number;
}

/** A `run` step lends the peer a database. It starts a server of its own on that. */
async function bursts(): Promise<Record<string, Bursts>> {
  using folder = exploredService("market");
  copyFileSync(join(import.meta.dirname, "races/burst.js"), join(folder.path, "burst.js"));
  const steps = [
    ...Object.keys(RACES).map((race) => ({ run: `node burst.js ${race} >> bursts.jsonl` })),
    { request: "POST /invoices", expect: { status: 201 } },
  ];
  writeFileSync(join(folder.path, "market.drill.yaml"), JSON.stringify({ scenarios: [{ name: "bursts", steps }] }));
  const config = join(folder.path, "firedrill.yaml");
  writeFileSync(config, readFileSync(config, "utf8").replace("service:\n", "service:\n  startTimeout: 300s\n"));
  await timeFiredrill(["verify"], folder.path);
  const lines = readFileSync(join(folder.path, "bursts.jsonl"), "utf8").trim().split("\n");
  return Object.assign({}, ...lines.map((line) => JSON.parse(line)));
}

async function share(): Promise<void> {
  const peer = await bursts();
  const rows = [["Race", "A burst finds it", "One burst", "`explore` finds it", "One run"]];
  for (const [race, scenario] of Object.entries(RACES)) {
    using folder = exploredService("market", scenario);
    const reports = [];
    while (reports.length < RUNS) reports.push(await exploreWith(race, folder.path));
    const found = reports.filter(({ findings }) => findings.some(({ rule }) => rule === "race")).length;
    const burst = peer[race];
    const seconds = median(reports.map(({ ms }) => ms)) / 1000;
    rows.push([
      race,
      `${burst?.found} of ${burst?.rounds}`,
      `${burst?.ms.toFixed(0)} ms`,
      `${found} of ${RUNS}`,
      `${seconds.toFixed(1)} s`,
    ]);
  }
  table("Seeded races", rows);
}

/** The runs take turns, so that a busy moment falls on both. */
async function overhead(name: string): Promise<string[]> {
  using folder = exploredService(name);
  const config = join(folder.path, "firedrill.yaml");
  const text = readFileSync(config, "utf8").replace(/^rules:[\s\S]*/m, "");
  const times: Record<"off" | "error", number[]> = { off: [], error: [] };
  let trials = 0;
  for (let run = 0; run < RUNS; run++) {
    for (const level of ["off", "error"] as const) {
      writeFileSync(config, `${text}rules: { race: "${level}" }\n`);
      const { ms, explored = [] } = await exploreWith("", folder.path);
      times[level].push(ms);
      trials = explored.flatMap(({ others = [] }) => others).filter(({ kind }) => kind === "race").length;
    }
  }
  const [without, within] = [median(times.off), median(times.error)];
  return [
    name,
    String(trials),
    ...[without, within].map((ms) => `${(ms / 1000).toFixed(1)} s`),
    (within / without).toFixed(2),
  ];
}

export async function run(): Promise<void> {
  await share();
  table("What races add to `explore`", [
    ["Service", "Race trials", "Without", "With", "Ratio"],
    await overhead("shop"),
  ]);
}
