import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { AGENT_NAMES, findAgent } from "../agents/hook/agents/index.js";
import { readDuration } from "./flag-values.js";
import { BASE_FLAG, CONFIG_FLAG } from "./flags.js";

interface Flags {
  config?: string;
  project?: string;
  base?: string;
  timeout: string;
}

const AGENT_CHOICES = AGENT_NAMES.join(", ");

function addHookOptions(command: Command): Command {
  return command
    .argument("<agent>", AGENT_CHOICES)
    .option(...BASE_FLAG)
    .option("--timeout <duration>", "how long one verification may take", "9m");
}

function secondsOf({ timeout }: Flags): number {
  return Math.ceil(readDuration("--timeout", timeout, "5m") / 1000);
}

export function register(program: Command): void {
  const hook = program.command("hook").description("send a coding agent back to work while verify fails");

  addHookOptions(hook.command("install"))
    .description("add the stop hook to the agent's settings in this repository")
    .option(...CONFIG_FLAG)
    .action(async (agent: string, flags: Flags) => {
      const { installHook } = await import("../agents/hook/install.js");
      console.log(installHook(findAgent(agent), { ...flags, cwd: process.cwd(), timeout: secondsOf(flags) }));
    });

  hook
    .command("uninstall")
    .description("take the stop hook out again")
    .argument("<agent>", AGENT_CHOICES)
    .option(...CONFIG_FLAG)
    .action(async (agent: string, { config }: Flags) => {
      const { uninstallHook } = await import("../agents/hook/install.js");
      console.log(uninstallHook(findAgent(agent), { cwd: process.cwd(), config }));
    });

  addHookOptions(hook.command("run"))
    .description("what the agent runs when it stops: JSON in on stdin, JSON out on stdout")
    .option("--project <path>", "the project's folder or config file, from the top of the repository")
    .action(async (agent: string, flags: Flags) => {
      const { runHook } = await import("../agents/hook/run.js");
      const input = process.stdin.isTTY ? "" : await text(process.stdin);
      const { answer, tell } = await runHook(findAgent(agent), input, { ...flags, timeout: secondsOf(flags) });
      if (tell) console.error(tell);
      console.log(JSON.stringify(answer));
    });
}
