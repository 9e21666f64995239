/** The peer: the drills' requests, replayed by Newman against the changed service on an empty database. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { globSync } from "tinyglobby";
import { parse } from "yaml";
import { installPeers } from "../support/peers.js";
import { collectionOf } from "./collection.js";
import type { Postgres } from "./rig/postgres.js";
import { Rig, type Versions } from "./rig/rig.js";
import type { Service } from "./services.js";

type Run = (options: object, done: (error: Error | null, summary: { run: { failures: unknown[] } }) => void) => void;

export async function passesNewman(service: Service, versions: Versions, postgres: Postgres): Promise<boolean> {
  const newman: { run: Run } = createRequire(join(installPeers("newman", ["newman@6"]), "package.json"))("newman");
  const read = (file: string): string => readFileSync(join(versions.released, file), "utf8");
  for (const file of globSync("**/*.drill.yaml", { cwd: versions.released })) {
    await using rig = await Rig.open(service, versions, postgres);
    if ((await rig.migrate().exit) !== 0) return false;
    const { port } = await rig.start();
    const collection = collectionOf(parse(read("firedrill.yaml")), parse(read(file)), `http://127.0.0.1:${port}`);
    const { run } = await promisify(newman.run)({ collection, timeoutRequest: 30_000 });
    if (run.failures.length > 0) return false;
  }
  return true;
}
