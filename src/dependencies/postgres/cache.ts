import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { isIntact, type Owner, restoreSnapshot, SNAPSHOT_VERSION, takeSnapshot } from "./snapshot.js";

export interface CachedCluster {
  /** Everything that the new cluster depends on. */
  build: string;
  /** Makes a new cluster in the folder, with no password in it. */
  initialise(): Promise<void>;
  owner?: Owner;
}

function cacheFile(build: string, env: NodeJS.ProcessEnv): string {
  const usual = join(env.HOME || homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  const root = env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME) ? env.XDG_CACHE_HOME : usual;
  const digest = createHash("sha256").update(build).digest("hex").slice(0, 16);
  return join(root, "firedrill", `postgres-v${SNAPSHOT_VERSION}-${digest}`);
}

/** The cache only saves time, so whatever is wrong with it is no error. */
function quietly<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** By a rename, so that runs which race each read a whole file. */
function store(file: string, folder: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}`;
  try {
    writeFileSync(draft, takeSnapshot(folder), { mode: 0o600 });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Fills an empty folder with a new cluster: from the user's cache folder if it has one, and else into the cache. */
export async function fillCluster(folder: string, cluster: CachedCluster, env: NodeJS.ProcessEnv): Promise<void> {
  const snapshot = quietly(() => readFileSync(cacheFile(cluster.build, env)));
  if (snapshot && isIntact(snapshot)) {
    restoreSnapshot(snapshot, folder, cluster.owner);
    return;
  }
  await cluster.initialise();
  quietly(() => store(cacheFile(cluster.build, env), folder));
}
