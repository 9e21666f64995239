import type { Command } from "commander";
import { describeEntry } from "../criteria/accepted.js";
import { renderJson } from "../report/formats.js";
import { printable } from "../report/printable.js";
import { disarm } from "../report/runner-commands.js";
import { conclude, emptyDraft } from "../run/conclude.js";
import { CONFIG_FLAG, JSON_FLAG } from "./flags.js";
import { emit } from "./output.js";

interface AcceptFlags {
  reason: string;
  rule?: string;
  config?: string;
  json?: boolean;
}

async function run(report: string[], flags: AcceptFlags): Promise<number> {
  const [{ accept }, { ACCEPTED_FILE }] = await Promise.all([import("../index.js"), import("../project/accepted.js")]);
  const result = await accept({ ...flags, report });
  const { exitCode, error, added, notes } = result;
  if (error && !flags.json) return emit(conclude(emptyDraft("verify"), { failure: { exitCode, error } }), {});
  const lines = [
    ...(added.length > 0 ? [`Added to ${ACCEPTED_FILE}:`] : []),
    ...added.map((entry) => `  ${describeEntry(entry)}`),
    ...notes.map(({ message }) => message),
  ];
  process.stdout.write(flags.json ? renderJson(result) : disarm(`${lines.map(printable).join("\n")}\n`));
  return exitCode;
}

export function register(program: Command): void {
  program
    .command("accept")
    .description("list a report's findings as known, so that only new ones fail")
    .argument("<reports...>", "what --json-file wrote: one run's report, or its shards")
    .requiredOption("--reason <text>", "why these findings are put up with")
    .option("--rule <name>", "only the findings of this rule")
    .option(...CONFIG_FLAG)
    .option(...JSON_FLAG)
    .action(async (reports: string[], flags: AcceptFlags) => {
      process.exitCode = await run(reports, flags);
    });
}
