/** Checked requests against a running server, from start to exit, beside Newman and Step CI. */
import { join } from "node:path";
import { Child } from "../src/process/child.js";
import { startListening } from "../src/process/listener.js";
import { bareScript, drill, postmanCollection, stepCiWorkflow } from "./replay/suites.js";
import { table } from "./support/figures.js";
import { installPeers } from "./support/peers.js";
import { cells, repeat, scratch, timeFiredrill, timeNode } from "./support/timing.js";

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
  const timings = {
    firedrill: await repeat(runs, () => timeFiredrill(["verify", "--url", url], folder.path)),
    Newman: await repeat(runs, () => peer("newman", "collection.json")),
    "Step CI": await repeat(runs, () => peer("stepci", "workflow.yml")),
    "Bare Node": await repeat(runs, () => timeNode(["bare.mjs"], folder.path)),
  };
  table(`${count} checked requests (median of ${runs})`, [
    ["Tool", "Time", "Memory", "× firedrill's time"],
    ...Object.entries(timings).map(([tool, timing]) => [
      tool,
      ...cells(timing),
      (timing.ms / timings.firedrill.ms).toFixed(1),
    ]),
  ]);
}

export async function run(): Promise<void> {
  const peers = installPeers("replay", ["newman@6", "stepci@2"]);
  const start = (port: number): Child =>
    new Child("node replay/server.js", { cwd: import.meta.dirname, env: { ...process.env, PORT: String(port) } });
  const { child, port } = await startListening(start, { subject: "The server", timeoutMs: 60_000 });
  try {
    await compare(2, 7, `http://127.0.0.1:${port}`, peers);
    await compare(1000, 3, `http://127.0.0.1:${port}`, peers);
  } finally {
    await child.stop();
  }
}
