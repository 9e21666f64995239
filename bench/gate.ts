/** The two-recording gate on real Postgres, from start to exit, beside the least that it has to wait for. */
import { join } from "node:path";
import { Child } from "../src/process/child.js";
import { startListening } from "../src/process/listener.js";
import { table } from "./support/figures.js";
import { cells, ENV, repeat, scratch, timeFiredrill, timeNode } from "./support/timing.js";

const PROJECT = join(import.meta.dirname, "gate");
const RUNS = 9;

async function serviceStart(): Promise<{ ms: number; megabytes: number }> {
  const started = performance.now();
  const start = (port: number): Child =>
    new Child("node server.js", { cwd: PROJECT, env: { ...ENV, PORT: String(port) } });
  const { child } = await startListening(start, { subject: "The service", timeoutMs: 60_000 });
  const ms = performance.now() - started;
  await child.stop();
  return { ms, megabytes: 0 };
}

export async function run(): Promise<void> {
  using cache = scratch();
  const env = { XDG_CACHE_HOME: cache.path };
  table(`The two-recording gate on Postgres (median of ${RUNS})`, [
    ["Work", "Time", "Memory"],
    ["Node, doing nothing", ...cells(await repeat(RUNS, () => timeNode(["-e", ""], PROJECT)))],
    ["The service's own start", ...cells(await repeat(RUNS, serviceStart))],
    ["verify, first run on a machine (once)", ...cells(await timeFiredrill(["verify"], PROJECT, env))],
    ["verify: the floor and the drill", ...cells(await repeat(RUNS, () => timeFiredrill(["verify"], PROJECT, env)))],
    [
      "verify health.drill.yaml: the drill alone",
      ...cells(await repeat(RUNS, () => timeFiredrill(["verify", "health.drill.yaml"], PROJECT, env))),
    ],
  ]);
}
