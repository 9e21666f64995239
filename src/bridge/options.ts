import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Agent } from "./agents/agent.js";
import { commandAgent } from "./agents/command.js";
import { AGENTS } from "./agents/list.js";
import { SetupError } from "./setup-error.js";

export interface BridgeOptions {
  /** The folder of writing samples and notes, as Markdown or text. */
  sources: string;
  /** `claude`, `codex`, `gemini` or `opencode`. Default: the first of these on the PATH. */
  agent?: string;
  /** Instead of `agent`: a command line that reads a prompt on stdin and prints text. */
  agentCommand?: string;
  /** More arguments for the agent, such as its choice of model. */
  agentArgs?: string[];
  /** 0 is any free port. Default: the one that these sources had last time if it is free, or else any free one. */
  port?: number;
  /** Where the card, the token and the history are kept. Default: `firedrill/bridge` in the user's state folder. */
  state?: string;
  /** Default: a generated one, kept in the state folder. */
  token?: string;
  /** Default: 300,000. */
  compileBudgetMs?: number;
  /** Default: 90,000. */
  requestBudgetMs?: number;
}

export interface Settings {
  sources: string;
  state: string;
  /** Stands for the sources folder in the names of its files. */
  voice: string;
  cardFile: string;
  portFile: string;
  historyFolder: string;
  /** The first of these that is installed does the work. */
  agents: Agent[];
  agentArgs: string[];
  port: number | undefined;
  compileBudgetMs: number;
  requestBudgetMs: number;
}

const DAY_MS = 86_400_000;

/** Checks the options and fills in the defaults. */
export function settle(options: BridgeOptions): Settings {
  const sources = sourcesFolder(options.sources);
  const stateHome = process.env.XDG_STATE_HOME || join(homedir(), ".local", "state");
  const state = resolve(options.state ?? join(stateHome, "firedrill", "bridge"));
  // One card, port and history for each sources folder, so that two voices can share a state folder.
  const voice = createHash("sha256").update(sources).digest("hex").slice(0, 12);
  return {
    sources,
    state,
    voice,
    cardFile: join(state, `voice-${voice}.card`),
    portFile: join(state, `voice-${voice}.port`),
    historyFolder: join(state, `voice-${voice}.history`),
    agents: candidates(options),
    agentArgs: options.agentArgs ?? [],
    port: options.port === undefined ? undefined : within("The port", options.port, 0, 65_535),
    compileBudgetMs: within("The compile budget, in ms,", options.compileBudgetMs ?? 300_000, 1, DAY_MS),
    requestBudgetMs: within("The request budget, in ms,", options.requestBudgetMs ?? 90_000, 1, DAY_MS),
  };
}

function sourcesFolder(path: string): string {
  try {
    if (path !== "" && statSync(path).isDirectory()) return resolve(path);
  } catch {
    // Missing, or behind a folder that we may not enter: the advice is the same.
  }
  throw new SetupError(`The sources "${path}" are not a folder. Name the folder that holds your writing samples.`);
}

function candidates({ agent, agentCommand }: BridgeOptions): Agent[] {
  if (agentCommand !== undefined) {
    if (agent !== undefined) throw new SetupError("Choose an agent or an agent command, not both.");
    return [commandAgent(agentCommand)];
  }
  const named = AGENTS.filter(({ name }) => agent === undefined || name === agent);
  if (named.length > 0) return named;
  throw new SetupError(`There is no agent "${agent}". Choose from: ${AGENTS.map(({ name }) => name).join(", ")}.`);
}

function within(what: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new SetupError(`${what} must be a whole number from ${least} to ${most}, not ${value}.`);
}
