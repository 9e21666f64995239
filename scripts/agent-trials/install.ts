/** Installs the makers' own npm packages of the coding agents, outside the project. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The versions that the docs vouch for. Change one, run the trials, then update the docs. */
export const PROGRAMS = {
  claude: { name: "@anthropic-ai/claude-code", version: "2.1.358" },
  codex: { name: "@openai/codex", version: "0.177.3" },
  gemini: { name: "@google/gemini-cli", version: "0.72.0" },
  opencode: { name: "opencode-ai", version: "1.19.5" },
} as const;

export type Program = keyof typeof PROGRAMS;

/** The folder that holds the program's executable, and no other agent's. */
export function binFolder(program: Program): string {
  return join(installFolder(program), "node_modules", ".bin");
}

/** Installs the program unless it is there already. It needs the registry, so call it outside the namespace. */
export function install(program: Program): void {
  const folder = installFolder(program);
  const marker = join(folder, "installed");
  if (existsSync(marker)) return;
  const { name, version } = PROGRAMS[program];
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
  execFileSync("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", `${name}@${version}`], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
  writeFileSync(marker, "");
}

function installFolder(program: Program): string {
  return join(tmpdir(), "firedrill-agent-trials", `${program}-${PROGRAMS[program].version}`);
}
