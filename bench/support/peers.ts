import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Installs npm packages in a cache folder of their own, outside our dependencies, and returns that folder. */
export function installPeers(name: string, packages: string[]): string {
  const folder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "firedrill-bench", name);
  const marker = join(folder, `installed-${packages.join("+").replaceAll("/", "_")}`.slice(0, 250));
  if (existsSync(marker)) return folder;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
  execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", ...packages], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
  writeFileSync(marker, "");
  return folder;
}
