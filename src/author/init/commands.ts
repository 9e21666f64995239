/** What can be told of a shell command without running it. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { findProgram } from "../../process/programs.js";

const BUILT_IN = /^(cd|export|set|source|\.|echo|true|trap|wait|if|then|else|fi|for|do|done|while|until|\[)$/;

/** The program of each simple command. Quoted text is passed over, since it may hold anything. */
export function programsIn(command: string): string[] {
  return command
    .replace(/"[^"]*"|'[^']*'/g, "$")
    .split(/&&|\|\||[;|\n]/)
    .flatMap((part) => /^\s*(?:(?:\w+=\S*|exec|env)\s+)*([\w./-]+)(\s|$)/.exec(part)?.[1] ?? [])
    .filter((program) => !BUILT_IN.test(program));
}

/** A sentence for each program that the commands need and this machine lacks. */
export function missingPrograms(root: string, commands: string[]): string[] {
  const programs = commands.flatMap((command) =>
    programsIn(command).filter((program) => !program.includes("/") || !/\bcd\s/.test(command)),
  );
  return [...new Set(programs)].flatMap((program) => {
    if (program.includes("/"))
      return existsSync(resolve(root, program))
        ? []
        : `${program} does not exist. Have service.setup build it, or change the commands in firedrill.yaml.`;
    return findProgram([program], process.env)
      ? []
      : `${program} is not on the PATH. Install it, or change the commands in firedrill.yaml.`;
  });
}

/** Whether it runs what a build writes. */
export function runsBuild(command: string): boolean {
  return /\b(dist|build|out|lib|\.output)\b|^next start/.test(command);
}
