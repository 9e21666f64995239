import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { EXIT, messageOf } from "../core/errors.js";
import type { Report } from "../model/report.js";
import { isProjectFile } from "../project/discover.js";
import { FILE_FORMATS, type Format, renderJson } from "../report/formats.js";
import { sourceOf } from "../report/source.js";
import { renderTerminal } from "../report/terminal.js";
import { JSON_FLAG } from "./flags.js";

export interface OutputFlags {
  json?: boolean;
  github?: boolean;
  jsonFile?: string;
  junit?: string;
  sarif?: string;
  html?: string;
  markdown?: string;
}

const MAX_WIDTH = 120;

/** In `verify --html orders.drill.yaml` the drill was meant to be run. */
function readOutputPath(path: string): string {
  if (!isProjectFile(path)) return path;
  throw new InvalidArgumentError("It is where the report would be written, and must not be a drill or a config.");
}

function optionOf({ name, description }: Format): Option {
  return new Option(`--${name} <file>`, `write ${description} to a file`).argParser(readOutputPath);
}

/** Adds the flags that `emit` reads. */
export function addOutputOptions(command: Command): Command {
  command.option(...JSON_FLAG);
  for (const format of FILE_FORMATS) command.addOption(optionOf(format));
  return command.option("--github", "print GitHub Actions annotations");
}

function usesColor(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return stream.isTTY === true && !NO_COLOR && TERM !== "dumb";
}

/** Resolves once the text has left, so that an exit cannot cut it short. A reader that has gone changes no verdict. */
function print(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => resolve();
    stream.once("error", done);
    stream.write(text, (error) => {
      if (!error) stream.off("error", done);
      done();
    });
  });
}

/** Writes each file that was asked for, and says what went wrong with those that it could not. */
async function writeFiles(report: Report, flags: OutputFlags): Promise<string[]> {
  const failures: string[] = [];
  for (const format of FILE_FORMATS) {
    const path = flags[optionOf(format).attributeName() as keyof OutputFlags];
    if (typeof path !== "string") continue;
    const text = (await format.load())(report);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text);
    } catch (error) {
      failures.push(`Cannot write --${format.name} ${path}: ${messageOf(error)}`);
    }
  }
  return failures;
}

/** A pass whose report is missing is no pass. A run that had failed already keeps its own verdict. */
function withFailures(report: Report, failures: string[]): Report {
  if (report.exitCode !== EXIT.proven) {
    return { ...report, notes: [...report.notes, ...failures.map((message) => ({ message }))] };
  }
  const error = { message: failures.join("\n"), next: "Name a file in a folder that can be written to." };
  return { ...report, ok: false, exitCode: EXIT.usage, error };
}

/** Writes and prints everything that `flags` ask for, and returns the exit code. `root` is the project's folder. */
export async function emit(result: Report, flags: OutputFlags, { root }: { root?: string } = {}): Promise<number> {
  const failures = await writeFiles(result, flags);
  const report = failures.length > 0 ? withFailures(result, failures) : result;
  // The files that could be written must not disagree with the exit code.
  if (report !== result) await writeFiles(report, flags);

  if (flags.github) {
    const { renderGithub } = await import("../report/github.js");
    // The runner reads commands from both streams, and `--json` keeps stdout to itself.
    await print(flags.json ? process.stderr : process.stdout, renderGithub(report));
  }
  if (flags.json) await print(process.stdout, renderJson(report));
  else {
    const stream = report.error && report.scenarios.length === 0 ? process.stderr : process.stdout;
    // Piped lines stay whole, so that a search finds a message.
    const width = stream.isTTY && stream.columns ? Math.min(stream.columns, MAX_WIDTH) : Number.POSITIVE_INFINITY;
    const source = root === undefined ? undefined : sourceOf(root, report);
    await print(stream, renderTerminal(report, { color: usesColor(stream), width, source }));
  }
  return report.exitCode;
}
