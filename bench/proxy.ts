/** What the Postgres proxy costs with its tap on, beside HAProxy as a plain TCP relay. */
import { execFile, fork } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { findInstallation } from "../src/dependencies/postgres/local/installation.js";
import { Child } from "../src/process/child.js";
import { startListening } from "../src/process/listener.js";
import { findProgram } from "../src/process/programs.js";
import { makeTempFolder } from "../src/process/temp.js";
import type { Served } from "./proxy/serve.js";
import { median, table } from "./support/figures.js";

const ROUNDS = 5;
const TRANSACTIONS = "5000";
const GIGABYTE = "COPY (SELECT repeat('x', 999) FROM generate_series(1, 1000000)) TO STDOUT";

const LOADS = [
  { name: "`select 1`", sql: "select 1", protocol: "simple" },
  {
    name: "look-up, extended",
    sql: "\\set id random(1, 1000)\nselect * from items where id = :id",
    protocol: "extended",
  },
];

const exec = promisify(execFile);

function startHaproxy(program: string, folder: string, upstream: number): ReturnType<typeof startListening> {
  return startListening(
    (port) => {
      const timeouts = ["connect", "client", "server"].map((name) => `  timeout ${name} 1m`);
      const lines = ["listen relay", "  mode tcp", ...timeouts, `  bind 127.0.0.1:${port}`];
      writeFileSync(join(folder, "haproxy.cfg"), `${lines.join("\n")}\n  server db 127.0.0.1:${upstream}\n`);
      return new Child([program, "-db", "-f", "haproxy.cfg"], { cwd: folder, env: {} });
    },
    { subject: "HAProxy", timeoutMs: 10_000 },
  );
}

export async function run(): Promise<void> {
  const bin = findInstallation(process.env)?.bin;
  const haproxyProgram = findProgram(["haproxy"], process.env, ["/usr/sbin"]);
  if (!bin || !haproxyProgram) throw new Error("this benchmark needs PostgreSQL with pgbench, and HAProxy");
  const folder = makeTempFolder();
  // In a process of its own, so that its peak memory is its own.
  const proxy = fork(new URL("proxy/serve.ts", import.meta.url));
  const [served] = (await once(proxy, "message")) as [Served];
  const peakMb = async (): Promise<string> => {
    proxy.send("peak");
    return `${Math.round((await once(proxy, "message"))[0] / 1024)} MB`;
  };
  const haproxy = await startHaproxy(haproxyProgram, folder, served.direct);
  const routes = { direct: served.direct, HAProxy: haproxy.port, firedrill: served.proxy };
  const call = (program: string, port: number, args: string[]): Promise<{ stdout: string }> =>
    exec(join(bin, program), ["-h", "127.0.0.1", "-p", String(port), ...args], { env: served.env, cwd: folder });

  /** The routes take turns, so that a busy moment does not fall on one of them. */
  async function row(
    name: string,
    unit: string,
    rounds: number,
    measure: (port: number) => Promise<number>,
  ): Promise<string[]> {
    const samples = Object.values(routes).map((port) => ({ port, values: [] as number[] }));
    for (let round = 0; round < rounds; round++)
      for (const { port, values } of samples) values.push(await measure(port));
    const [direct = 0, peer = 0, ours = 0] = samples.map(({ values }) => median(values));
    return [
      name,
      ...[direct, peer, ours].map((value) => `${Math.round(value)} ${unit}`),
      `${(ours / peer).toFixed(2)}x`,
    ];
  }

  try {
    await call("psql", served.direct, ["-Xc", "CREATE TABLE items (id int PRIMARY KEY)"]);
    const rows = [["Load", ...Object.keys(routes), "firedrill / HAProxy"]];
    for (const { name, sql, protocol } of LOADS) {
      writeFileSync(join(folder, "load.sql"), `${sql};\n`);
      const latency = async (port: number): Promise<number> => {
        const { stdout } = await call("pgbench", port, ["-n", "-f", "load.sql", "-M", protocol, "-t", TRANSACTIONS]);
        return 1e6 / Number(/tps = ([\d.]+)/.exec(stdout)?.[1]);
      };
      rows.push(await row(name, "µs", ROUNDS, latency));
    }
    const before = await peakMb();
    const transfer = async (port: number): Promise<number> => {
      const started = performance.now();
      await call("psql", port, ["-Xc", GIGABYTE, "-o", "/dev/null"]);
      return performance.now() - started;
    };
    rows.push(await row("1 GB of rows", "ms", 3, transfer));
    table("Postgres through the proxy, one connection, tap watching (medians)", rows);
    console.log(`\nPeak memory of the proxy's process: ${before} before the 1 GB transfers, ${await peakMb()} after.`);
  } finally {
    await haproxy.child.stop();
    proxy.disconnect();
  }
}
