import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { quote, split } from "shlex";
import { SetupError } from "../setup-error.js";
import type { Agent } from "./agent.js";

/** One word of a shell line as it was typed, with its quotes. */
const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\|&;<>()])+/gs;
/** What a shell leaves as it is. */
const LITERAL = /'[^']*'|"(?:\\.|[^"\\$`])*"|\\./gs;
const SHELL_SYNTAX = /[|&;<>()$`\n]|(^|\s)~|^\w+=/;

/** Any command that reads a prompt on stdin and prints text. */
export function commandAgent(typed: string): Agent {
  // A path with spaces in it, given alone, needs no second pair of quotes.
  const line = typed.includes("/") && isFile(typed) ? quote(typed) : typed.trim();
  if (words(line).length === 0) throw new SetupError("The agent command is empty.");
  const anchored = line.replace(WORD, anchor);
  // A shell runs only a line that needs one, since behind it a probe cannot see whether the program is installed.
  const needsShell = SHELL_SYNTAX.test(line.replace(LITERAL, "_"));
  const [program = "", ...args] = needsShell ? ["/bin/sh", "-c", anchored, "sh"] : words(anchored);
  return {
    name: basename(program),
    program: program.includes("/") ? resolve(program) : program,
    advice: {
      install: "Check that --agent-command names a program that exists and is executable.",
      login: "Log the program of --agent-command in, then try again.",
    },
    launch: (stdin) => ({ args, stdin }),
  };
}

/**
 * The agent runs in an empty folder, where a relative path would lead nowhere, so it is made absolute. A bare word such
 * as `run` is never taken for a path, whatever files there are.
 */
function anchor(word: string): string {
  const [path = ""] = words(word);
  const relative = /^\.\.?\//.test(path) || (/^[^/].*[./]/.test(path) && isFile(path));
  return relative && !SHELL_SYNTAX.test(word.replace(LITERAL, "_")) ? quote(resolve(path)) : word;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function words(line: string): string[] {
  try {
    return split(line);
  } catch (error) {
    throw new SetupError(`The agent command cannot be split into words: ${(error as Error).message}.`);
  }
}
