/** Copies of the examples that run wherever this package is installed. */
import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parseDocument } from "yaml";
import { makeTempFolder } from "../process/temp.js";
import { manifestPath } from "../util/asset.js";

export interface Example {
  root: string;
  /** Puts that version of the service in place. */
  use(version: "flawed" | "sound"): void;
}

function linkPackages(root: string): void {
  const modules = join(root, "node_modules");
  mkdirSync(modules);
  symlinkSync(dirname(manifestPath()), join(modules, "firedrill"));
  symlinkSync(dirname(createRequire(import.meta.url).resolve("pg/package.json")), join(modules, "pg"));
  writeFileSync(join(root, "package.json"), '{ "type": "module" }\n');
}

/** The cache needs a Redis server and a client, and firedrill brings neither. */
function dropCache(root: string): void {
  const path = join(root, "firedrill.yaml");
  const config = parseDocument(readFileSync(path, "utf8"));
  config.deleteIn(["dependencies", "cache"]);
  config.setIn(["service", "env", "REDIS_URL"], "");
  writeFileSync(path, config.toString());
  rmSync(join(root, "cache.drill.yaml"));
  const drill = join(root, "routes", "health.drill.yaml");
  writeFileSync(drill, readFileSync(drill, "utf8").replace(/^ +cache: .*\n/gm, ""));
}

/** The copy is in a temporary folder, and is gone when this process is. `flawed` is the other version of `file`. */
function copy(name: string, file: string, flawed: string): Example {
  const original = join(dirname(manifestPath()), "examples", name);
  const root = makeTempFolder(name);
  cpSync(original, root, { recursive: true });
  linkPackages(root);
  return {
    root,
    use: (version) => copyFileSync(join(original, version === "flawed" ? flawed : file), join(root, file)),
  };
}

export function copyOrders(): Example {
  const example = copy("orders", "routes/health.js", "routes/health.lying.js");
  dropCache(example.root);
  return example;
}

export function copyWallet(): Example {
  return copy("wallet", "transfer.js", "transfer.split.js");
}
