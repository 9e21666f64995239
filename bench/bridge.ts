/** How fast the bridge's `/health` is with 200 sources, in each state of the card, beside a server that does nothing. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { median, percentile, table } from "./support/figures.js";

const SOURCES = 200;
const SAMPLES = 300;
const TOKEN = "benchmark";
const TARGET_MS = { median: 5, worst: 20 };
const CLI = join(import.meta.dirname, "..", "dist", "cli.js");
const BARE_SERVER = `require("node:http").createServer((_, response) => response.end('{"card":"none"}'))
  .listen(0, "127.0.0.1", function () { console.log("http://127.0.0.1:" + this.address().port); });`;

export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "firedrill-bench-bridge-"));
  const servers: ChildProcess[] = [];
  const serve = async (...args: string[]): Promise<string> => {
    const env = { ...process.env, BRIDGE_TOKEN: TOKEN };
    const server = spawn(process.execPath, args, { cwd: folder, env, stdio: ["ignore", "pipe", "inherit"] });
    servers.push(server);
    const [banner] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
    const url = /http:\S+/.exec(String(banner))?.[0];
    if (!url) throw new Error("a server did not start; run `npm run bundle` first");
    return url;
  };
  try {
    writeDesk(folder);
    const rows = [await measure("bare node:http", await serve("-e", BARE_SERVER), "none")];
    const flags = ["--sources=sources", "--state=state", "--agent-command=./agent", "--port=0", "--no-open"];
    const url = await serve(CLI, "bridge", ...flags);
    rows.push(await measure("cold, from the first request", url, "cold"));

    const compile = await fetch(`${url}/card`, {
      method: "POST",
      headers: { authorization: `Bearer ${TOKEN}`, accept: "text/event-stream" },
    });
    rows.push(await measure("mid-compile", url, "compiling"));
    writeFileSync(join(folder, "finish"), "");
    await compile.text();
    rows.push(await measure("warm", url, "warm"));

    const title = `GET /health with ${SOURCES} sources, in ms over ${SAMPLES} requests (target: median ${TARGET_MS.median}, worst ${TARGET_MS.worst})`;
    table(title, [["", "median", "p99", "worst", "target"], ...rows]);
  } finally {
    for (const server of servers) server.kill();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The sources, and an agent that compiles until it is told to finish. */
function writeDesk(folder: string): void {
  for (let index = 0; index < SOURCES; index++) {
    const month = join(folder, "sources", `month-${index % 10}`);
    mkdirSync(month, { recursive: true });
    writeFileSync(join(month, `note-${index}.md`), "Short one today. ".repeat(200));
  }
  const agent = `#!/bin/sh\ncat >/dev/null\nuntil [ -e "$(dirname "$0")/finish" ]; do sleep 0.2; done\necho Brief.\n`;
  writeFileSync(join(folder, "agent"), agent, { mode: 0o755 });
}

async function measure(name: string, url: string, state: string): Promise<string[]> {
  const times: number[] = [];
  while (times.length < SAMPLES) {
    const startedAt = performance.now();
    const [response] = await once(
      request(`${url}/health`, { headers: { authorization: `Bearer ${TOKEN}` } }).end(),
      "response",
    );
    const body = await text(response);
    times.push(performance.now() - startedAt);
    if (JSON.parse(body).card !== state) throw new Error(`expected a card that is ${state}, but got ${body}`);
  }
  const [middle, worst] = [median(times), Math.max(...times)];
  const verdict = middle <= TARGET_MS.median && worst <= TARGET_MS.worst ? "met" : "missed";
  return [
    name,
    ...[middle, percentile(times, 0.99), worst].map((ms) => ms.toFixed(2)),
    state === "none" ? "" : verdict,
  ];
}
