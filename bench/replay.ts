/** Checked requests against a running server, from start to exit, beside Newman and Step CI. */
import { join } from "node:path";
import { Child } from "../src/process/child.js";
import { startListening } from "../src/process/listener.js";
import { bareScript, drill, postmanCollection, stepCiWorkflow } from "./replay/suites.js";
import { range, table } from "./support/figures.js";
import { installPeers } from "./support/peers.js";
import { cells, scratch, summary, type Timing, timeFiredrill, timeNode } from "./support/timing.js";

async function compare(count: number, runs: number, url: string, peers: string): Promise<void> {
  using folder = scratch({
    "firedrill.yaml": "version: 1\nservice: { start: unused }\n",
    "items.drill.yaml": drill(count),
    "workflow.yml": stepCiWorkflow(count, url),
    "collection.json": postmanCollection(count, url),
    "bare.mjs": bareScript(count, url),
  });
  const peer = (program: string, file: string): ReturnType<typeof timeNode> =>
    timeNode([join(peers, "node_modules/.bin", program), "run", file], folder.path, { STEPCI_DISABLE_ANALYTICS: "1" });
  const tools = {
    firedrill: () => timeFiredrill(["verify", "--url", url], folder.path),
    Newman: () => peer("newman", "collection.json"),
    "Step CI": () => peer("stepci", "workflow.yml"),
    "Bare Node": () => timeNode(["bare.mjs"], folder.path),
  };
  const all = Object.entries(tools).map(([tool, measure]) => ({ tool, measure, timings: [] as Timing[] }));
  // They take turns, so that a slow spell of the machine falls on all alike. The first turn only warms the caches.
  for (let turn = 0; turn <= runs; turn++) for (const { measure, timings } of all) timings.push(await measure());
  for (const { timings } of all) timings.shift();
  const ours = all[0]?.timings ?? [];
  table(`${count} checked requests (median of ${runs}, and the range of the ratio)`, [
    ["Tool", "Time", "Memory", "× firedrill's time"],
    ...all.map(({ tool, timings }) => [
      tool,
      ...cells(summary(timings)),
      range(
        timings.map(({ ms }, turn) => ms / (ours[turn]?.ms ?? Number.NaN)),
        2,
      ),
    ]),
  ]);
}

export async function run(): Promise<void> {
  const peers = installPeers("replay", ["newman@6", "stepci@2"]);
  const start = (port: number): Child =>
    new Child("node replay/server.js", { cwd: import.meta.dirname, env: { ...process.env, PORT: String(port) } });
  const { child, port } = await startListening(start, { subject: "The server", timeoutMs: 60_000 });
  try {
    await compare(2, 9, `http://127.0.0.1:${port}`, peers);
    await compare(1000, 5, `http://127.0.0.1:${port}`, peers);
  } finally {
    await child.stop();
  }
}
