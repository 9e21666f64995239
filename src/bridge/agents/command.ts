import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { split } from "shlex";
import { SetupError } from "../setup-error.js";
import type { Agent } from "./agent.js";

const SHELL_SYNTAX = /^(\||\|\||&&|;|<|\d?>.*)$/;

/** Any program that reads a prompt on stdin and prints text. The line is split as a shell would, but none runs it. */
export function commandAgent(line: string): Agent {
  const [program, ...args] = words(line);
  if (!program) throw new SetupError("The agent command is empty.");
  if (program.includes("=") || args.some((word) => SHELL_SYNTAX.test(word))) {
    throw new SetupError("The agent command is not run by a shell. For pipes or variables, use: sh -c '…'");
  }
  return {
    name: basename(program),
    program: program.includes("/") ? resolve(program) : program,
    advice: {
      install: "Check that --agent-command names a program that exists and is executable.",
      login: "Log the program of --agent-command in, then try again.",
    },
    // It runs in an empty folder, where a relative path would lead nowhere.
    launch: (stdin) => ({ args: args.map((word) => (/^\.\.?\//.test(word) ? resolve(word) : word)), stdin }),
  };
}

function words(line: string): string[] {
  // A path with spaces in it, given alone, needs no second pair of quotes.
  if (line.includes("/") && existsSync(line)) return [line];
  try {
    return split(line);
  } catch (error) {
    throw new SetupError(`The agent command cannot be split into words: ${(error as Error).message}.`);
  }
}
