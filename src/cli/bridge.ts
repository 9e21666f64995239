import type { Command } from "commander";
import type { BridgeOptions } from "../bridge/index.js";
import { SetupError } from "../bridge/setup-error.js";
import { EXIT, UsageError } from "../core/errors.js";
import { readDuration } from "./flag-values.js";

interface Flags {
  sources: string;
  agent?: string;
  agentCommand?: string;
  agentArg?: string[];
  port?: string;
  state?: string;
  compileBudget?: string;
  requestBudget?: string;
  open: boolean;
}

export function register(program: Command): void {
  program
    .command("bridge")
    .description("draft text in your own voice with your coding agent, from a panel or a script")
    .requiredOption("--sources <dir>", "the folder of your writing samples and notes")
    .option("--agent <name>", "claude, codex, gemini or opencode (default: the first one installed)")
    .option("--agent-command <command>", "any command that reads a prompt on stdin and prints text")
    .option("--agent-arg <arg>", "one more argument for the agent; repeatable", (arg, args: string[] = []) => [
      ...args,
      arg,
    ])
    .option("--port <n>", "the port on 127.0.0.1 (default: PORT, or the last one used if it is free)")
    .option(
      "--state <dir>",
      "where the card, the token and the history are kept (default: ~/.local/state/firedrill/bridge)",
    )
    .option("--compile-budget <duration>", "time to compile the card (default: BRIDGE_COMPILE_BUDGET_MS, or 300s)")
    .option("--request-budget <duration>", "time to write a draft (default: BRIDGE_REQUEST_BUDGET_MS, or 90s)")
    .option("--no-open", "do not open the panel in a browser")
    .action(async (flags: Flags) => {
      const options = optionsOf(flags);
      const { runInTerminal } = await import("../bridge/terminal.js");
      const signal = await runInTerminal(options, flags.open).catch((error) => {
        throw error instanceof SetupError ? new UsageError(error.message) : error;
      });
      if (signal === "SIGINT") process.exitCode = EXIT.interrupted;
    });
}

function optionsOf(flags: Flags): BridgeOptions {
  return {
    sources: flags.sources,
    agent: flags.agent,
    agentCommand: flags.agentCommand,
    agentArgs: flags.agentArg,
    state: flags.state,
    port: wholeNumber("--port", flags.port) ?? numberIn("PORT"),
    token: process.env.BRIDGE_TOKEN || undefined,
    compileBudgetMs: budget("--compile-budget", flags.compileBudget) ?? numberIn("BRIDGE_COMPILE_BUDGET_MS"),
    requestBudgetMs: budget("--request-budget", flags.requestBudget) ?? numberIn("BRIDGE_REQUEST_BUDGET_MS"),
  };
}

function numberIn(variable: string): number | undefined {
  return wholeNumber(variable, process.env[variable] || undefined);
}

function wholeNumber(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d+$/.test(text)) throw new UsageError(`${name} must be a whole number, not "${text}".`);
  return Number(text);
}

function budget(flag: string, text: string | undefined): number | undefined {
  return text === undefined ? undefined : Math.round(readDuration(flag, text, "90s"));
}
