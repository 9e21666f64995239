import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf, EXIT, messageOf, UsageError } from "../core/errors.js";
import { textOfFile } from "../core/text-of-file.js";
import type { Report } from "../model/report.js";
import { lineFinder } from "../util/lines.js";
import type { NamedReport } from "./merge.js";
import { reportSchema } from "./schema.js";
import { hasPassed } from "./verdict.js";

function refuse(file: string, message: string, line?: number): never {
  throw new UsageError(message, { at: { file, line }, next: "Pass what firedrill wrote with --json-file or --json." });
}

function attempt<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    refuse(path, codeOf(error) === "ENOENT" ? `${path} does not exist.` : `Cannot read ${path}: ${messageOf(error)}`);
  }
}

function parse(file: string, text: string): unknown {
  if (text.trim() === "") refuse(file, `${file} is empty. The run that wrote it may have been cut short.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message can quote the file, which is not known to be free of secrets.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? undefined : lineFinder(text)(Number(position));
    refuse(file, `${file} is not JSON, or is cut short.`, line);
  }
}

function readReport(file: string): Report {
  const bytes = attempt(file, () => readFileSync(file));
  const { data, error } = reportSchema.safeParse(parse(file, textOfFile(bytes, file)));
  if (!data) {
    const [issue] = error.issues;
    refuse(file, `${file} is not a firedrill report: ${["$", ...(issue?.path ?? [])].join(".")}: ${issue?.message}.`);
  }
  if ((data.ok || data.exitCode === EXIT.proven) && !hasPassed(data)) {
    refuse(file, `${file} contradicts itself: it says both that the run passed and that it did not.`);
  }
  return data;
}

function filesAt(path: string): string[] {
  if (!attempt(path, () => statSync(path)).isDirectory()) return [path];
  const names = attempt(path, () => readdirSync(path, { recursive: true, encoding: "utf8" }));
  const files = names.filter((name) => name.endsWith(".json")).map((name) => join(path, name));
  return files.length > 0 ? files.sort() : refuse(path, `${path} holds no .json file.`);
}

/** Reads and validates JSON reports. A folder stands for every `.json` file under it. */
export function readReports(paths: string[]): NamedReport[] {
  return paths.flatMap(filesAt).map((name) => ({ name, report: readReport(name) }));
}
