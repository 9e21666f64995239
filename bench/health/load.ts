import { type ChildProcess, spawn } from "node:child_process";
import { get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startRelay } from "../../test/health/support/relay.js";
import { freePort, startPostgres, startRedis } from "../../test/health/support/servers.js";
import { median, percentile } from "../support/figures.js";

/** Longer than the library's interval between new connections, as an orchestrator's period is. */
const APART_MS = 1100;
const START_MS = 60_000;

/** One probe on a new connection, as the kubelet sends it. The status is 0 when there was no answer. */
function probe(port: number): Promise<{ status: number; ms: number }> {
  const started = performance.now();
  return new Promise((resolve) => {
    const done = (status = 0): void => resolve({ status, ms: performance.now() - started });
    get({ host: "127.0.0.1", port, path: "/health/ready", agent: false }, (response) => {
      response.resume().on("end", () => done(response.statusCode));
    }).on("error", () => done());
  });
}

async function latencies(port: number, count: number, pauseMs: number): Promise<number[]> {
  const samples = [];
  while (samples.length < count) {
    if (pauseMs) await sleep(pauseMs);
    const { status, ms } = await probe(port);
    if (status !== 200) throw new Error(`a probe got ${status} while all was well`);
    samples.push(ms);
  }
  return samples;
}

async function untilReady(port: number): Promise<void> {
  const deadline = performance.now() + START_MS;
  while ((await probe(port)).status !== 200) {
    if (performance.now() > deadline) throw new Error("the service never became ready");
    await sleep(100);
  }
}

/** Probes one service on healthy dependencies of its own: one at a time, spaced out, then 1,000 at once. */
export async function load(service: string, peers: string): Promise<{ latency: string[]; burst: string[] }> {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const [db, cache] = await Promise.all([startRelay(postgres.port), startRelay(redis.port)]);
  const [port, pricingPort] = await Promise.all([freePort(), freePort()]);
  const env = {
    PEERS: peers,
    DATABASE_URL: postgres.url(db.port),
    REDIS_URL: redis.url(cache.port),
    PRICING_URL: `http://127.0.0.1:${pricingPort}`,
  };
  const start = (file: string, at: number): ChildProcess =>
    spawn(process.execPath, [join(import.meta.dirname, file)], { env: { ...env, PORT: `${at}` }, stdio: "ignore" });
  const children = [start("pricing.js", pricingPort), start(service, port)];
  try {
    await untilReady(port);
    await latencies(port, 100, 0);
    const close = await latencies(port, 500, 0);
    const apart = await latencies(port, 9, APART_MS);

    await sleep(APART_MS);
    const before = { db: db.opened(), cache: cache.opened() };
    const answers = await Promise.all(Array.from({ length: 1000 }, () => probe(port)));
    const passed = answers.filter(({ status }) => status === 200).length;
    const slowest = Math.round(Math.max(...answers.map(({ ms }) => ms)));
    return {
      latency: [median(close), percentile(close, 0.99), median(apart)].map((ms) => ms.toFixed(1)),
      burst: [db.opened() - before.db, cache.opened() - before.cache, passed, slowest].map(String),
    };
  } finally {
    for (const child of children) child.kill("SIGKILL");
    for (const relay of [db, cache]) relay.down();
    await Promise.all([postgres.stop(), redis.stop()]);
  }
}
