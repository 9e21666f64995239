import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Agent } from "./agent.js";

export interface Installed {
  agent: Agent;
  path: string;
}

/** The first of these agents that has an executable, found without running anything. */
export function firstInstalled(agents: Agent[]): Installed | undefined {
  for (const agent of agents) {
    const path = locate(agent.program);
    if (path) return { agent, path };
  }
  return undefined;
}

function locate(program: string): string | undefined {
  if (isAbsolute(program)) return isExecutable(program) ? program : undefined;
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, program)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
