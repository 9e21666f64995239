/** What the fault proxy costs, beside HAProxy: the latency of `select 1`, and the time and memory for 1 GB. */
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Instance } from "../src/dependencies/dependency.js";
import { dependencyType } from "../src/dependencies/index.js";
import { shellQuote } from "../src/model/text.js";
import { Child } from "../src/process/child.js";
import { startListening } from "../src/process/listener.js";
import { findProgram } from "../src/process/programs.js";
import { makeTempFolder } from "../src/process/temp.js";
import { median, table } from "./support/figures.js";

const ROUNDS = 7;
const QUERIES = 10_000;
const MEGABYTES = 1024;

const SOURCE = `
  const block = Buffer.alloc(1 << 20);
  function* blocks() { for (let n = 0; n < ${MEGABYTES}; n++) yield block; }
  require("net").createServer((socket) => require("stream").pipeline(blocks(), socket, () => {}))
    .listen(process.env.PORT, "127.0.0.1")`;

const SINK = `
  let bytes = 0;
  const started = performance.now();
  const onread = { buffer: Buffer.alloc(1 << 20), callback: (count) => { bytes += count; } };
  require("net").connect({ host: "127.0.0.1", port: process.argv[1], onread })
    .on("end", () => console.log(bytes === ${MEGABYTES} * 2 ** 20 ? performance.now() - started : "short"))`;

const execute = promisify(execFile);

/** The ports by which one server can be reached: directly, through HAProxy and through firedrill. */
async function withRoutes(
  entry: { type: string; start?: string },
  measure: (ports: [name: string, port: number][], instance: Instance) => Promise<void>,
): Promise<void> {
  const lists = { tolerates: [], aliases: [], words: [], auditFaults: [], allowScans: [] };
  const config = { at: { file: "bench" }, name: entry.type, critical: true, remote: false, ...lists, ...entry };
  const context = { root: ".", env: process.env, startTimeout: 60_000, signal: new AbortController().signal };
  const provider = await dependencyType(entry.type)?.provide(config, context);
  const instance = await provider?.open();
  const haproxy = findProgram(["haproxy"], process.env, ["/usr/sbin"]);
  if (!instance?.upstream || !haproxy) throw new Error("this benchmark needs haproxy and a Postgres server");
  const direct = instance.upstream.port;
  const file = join(makeTempFolder(), "haproxy.cfg");
  const peer = await startListening(
    (port) => {
      const timeouts = ["connect", "client", "server"].map((side) => `timeout ${side} 60s`);
      const lines = ["listen relay", "mode tcp", ...timeouts, `bind 127.0.0.1:${port}`, `server s 127.0.0.1:${direct}`];
      writeFileSync(file, `${lines.join("\n")}\n`);
      return new Child([haproxy, "-db", "-f", file], { cwd: ".", env: process.env });
    },
    { subject: "HAProxy", timeoutMs: 10_000 },
  );
  const ports = { direct, HAProxy: peer.port, firedrill: Number(instance.fields.port) };
  await measure(Object.entries(ports), instance);
  await Promise.all([peer.child.stop(), instance.close()]);
  await provider?.close();
}

/** Takes the routes in turns, so that a busy spell falls on all of them alike. */
async function compare(ports: [string, number][], sample: (port: number) => Promise<number>): Promise<string[][]> {
  const samples = ports.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, [, port]] of ports.entries()) samples[index]?.push(await sample(port));
  }
  const medians = samples.map(median);
  if (medians.some(Number.isNaN)) throw new Error("a run did not finish its work");
  return medians.map((ms, index) => [ports[index]?.[0] ?? "", ms.toPrecision(3), (ms / (medians[1] ?? 0)).toFixed(2)]);
}

async function latency(): Promise<void> {
  const script = join(makeTempFolder(), "select.sql");
  writeFileSync(script, "select 1\n");
  await withRoutes({ type: "postgres" }, async (ports, { fields, queries }) => {
    const stopWatching = queries?.watch();
    const rows = await compare(ports, async (port) => {
      const url = String(fields.url).replace(`:${fields.port}/`, `:${port}/`);
      const { stdout } = await execute("pgbench", ["-n", "-f", script, "-t", String(QUERIES), url]);
      return 1000 / Number(/tps = ([\d.]+)/.exec(stdout)?.[1]);
    });
    await stopWatching?.();
    table("`select 1` by pgbench, with the query tap on", [["route", "ms", "× HAProxy"], ...rows]);
  });
}

async function throughput(): Promise<void> {
  const start = [process.execPath, "-e", SOURCE].map(shellQuote).join(" ");
  await withRoutes({ type: "tcp", start }, async (ports) => {
    const before = process.memoryUsage.rss();
    let peak = before;
    const watch = setInterval(() => {
      peak = Math.max(peak, process.memoryUsage.rss());
    }, 10);
    const rows = await compare(ports, async (port) => {
      const { stdout } = await execute(process.execPath, ["-e", SINK, String(port)]);
      return Number(stdout) / 1000;
    });
    clearInterval(watch);
    const memory = `this process grew from ${Math.round(before / 2 ** 20)} to at most ${Math.round(peak / 2 ** 20)} MB`;
    table(`1 GB from a server; ${memory}`, [["route", "s", "× HAProxy"], ...rows]);
  });
}

export async function run(): Promise<void> {
  await throughput();
  await latency();
}
