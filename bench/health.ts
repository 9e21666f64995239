/** One service on Postgres, Redis and an HTTP upstream, with its probes written three ways. */
import { audit } from "./health/audit.js";
import { load } from "./health/load.js";
import { table } from "./support/figures.js";
import { installPeers } from "./support/peers.js";

const SERVICES = { "firedrill/health": "ours.js", "@godaddy/terminus": "godaddy.js", "@nestjs/terminus": "nest.js" };

const PEERS = [
  "@godaddy/terminus@4.12.1",
  "@nestjs/terminus@12.2.0",
  "@nestjs/typeorm@12",
  ...["common", "core", "microservices", "platform-express"].map((name) => `@nestjs/${name}@11`),
  ...["typeorm@0.3", "reflect-metadata@0.2", "rxjs@7", "pg@8", "ioredis@5"],
];

export async function run(): Promise<void> {
  const peers = installPeers("health", PEERS);
  const latency = [["Library", "Back to back, median", "Back to back, p99", "Over a second apart, median"]];
  const burst = [["Library", "New Postgres connections", "New Redis connections", "Answered 200", "Slowest, ms"]];
  for (const [name, service] of Object.entries(SERVICES)) {
    const figures = await load(service, peers);
    latency.push([name, ...figures.latency]);
    burst.push([name, ...figures.burst]);
  }
  table("Latency of ready while all is well, in ms", latency);
  table("1,000 probes at once", burst);
  table("Audit cells: each dependency under each fault", [
    ["Library", "Ready is truthful and in time", "No finding at all", "Findings"],
    ...Object.entries(SERVICES).map(([name, service]) => [name, ...audit(service, peers)]),
  ]);
}
