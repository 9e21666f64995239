/** What reading a script gives, whichever shell it is for. */
import { type Span, UsageError } from "../../../core/errors.js";

export interface CurlCommand {
  line?: number;
  /** After `curl`. */
  words: string[];
  /** What the script has written by then, by file name, with the command's standard input as `-`. */
  files?: ReadonlyMap<string, Buffer>;
}

export interface Remark {
  line?: number;
  text: string;
}

export interface Script {
  commands: CurlCommand[];
  /** Where the commands are not all that the script does. */
  remarks: Remark[];
  /** Each text that it put in a variable, with the variable's name. */
  assigned?: ReadonlyMap<string, string>;
}

export function isCurl(program: string): boolean {
  return /(^|[/\\])curl(\.exe)?$/i.test(program);
}

/** A line that starts with an option was meant to go on from the one above, whose request would lack it. */
export function checkIsProgram(program: string, at: Span): void {
  if (!/^--?[A-Za-z]/.test(program)) return;
  throw new UsageError("This line starts with an option, so it is no part of the command above it.", {
    at,
    next: "End the line above with \\ (^ for cmd.exe), and no space after that.",
  });
}

/** One remark for the programs that may change what a request finds, since a drill will not run them. */
export function remarkOnPrograms(programs: Set<string>): Remark[] {
  if (programs.size === 0) return [];
  const text = `Left out what is not curl: ${[...programs].join(", ")}. If the requests depend on it, add \`run\` or \`wait\` steps.`;
  return [{ text }];
}
