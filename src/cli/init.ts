import { createInterface } from "node:readline";
import type { Command } from "commander";
import type { InitResult } from "../author/init/init.js";
import type { Answers, Ask } from "../author/init/questions.js";
import { EXIT } from "../core/errors.js";
import { renderJson } from "../report/formats.js";
import { printable } from "../report/printable.js";
import { align, Pen } from "../report/terminal/pen.js";
import { JSON_FLAG } from "./flags.js";

interface Flags extends Answers {
  yes?: boolean;
  json?: boolean;
}

const WIDTH = 100;

/** The terminal keeps its own line editing, so Ctrl-C is an ordinary signal. Ctrl-D accepts every suggestion. */
async function withQuestions<Result>(work: (ask: Ask) => Promise<Result>): Promise<Result> {
  const reader = createInterface({ input: process.stdin, terminal: false });
  const lines = reader[Symbol.asyncIterator]();
  try {
    return await work(async (question, suggestion) => {
      process.stdout.write(`${question} ${suggestion === undefined ? "" : `[${printable(suggestion)}] `}`);
      return (await lines.next()).value ?? "";
    });
  } finally {
    reader.close();
  }
}

function initText({ files, guesses, warnings, first, next }: InitResult): string {
  const pen = new Pen(false, WIDTH);
  const rows = guesses.map(({ key, value, from, doubt }) =>
    [key, value, `from ${from}${doubt ? ", unsure" : ""}`].map(printable),
  );
  const sections = [
    [`Wrote ${printable(files.join(" and "))}, with these guesses:`],
    align(rows),
    warnings.flatMap((warning) => pen.wrap("! ", warning)),
    first.length > 0
      ? [
          "Next: run nothing yet, since a run may reach your real data or providers. Mend this first:",
          ...first.flatMap((remedy) => pen.wrap("  - ", remedy)),
          `Once that is done, the command is \`${next}\`.`,
        ]
      : ["Next: check firedrill.yaml, then run", `  ${next}`],
  ];
  return `${sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n")}\n`;
}

function initJson(result: InitResult): string {
  const report = {
    version: 1,
    ok: true,
    exitCode: EXIT.proven,
    complete: true,
    error: null,
    scenarios: [],
    findings: [],
  };
  return renderJson({ ...report, ...result });
}

export function register(program: Command): void {
  program
    .command("init")
    .description("write firedrill.yaml and a first drill from what this folder already has")
    .option("--start <command>", "the command that starts the service")
    .option("--ready <path>", "the path of the readiness probe")
    .option("-y, --yes", "accept every guess without asking")
    .option(...JSON_FLAG)
    .action(async (flags: Flags) => {
      const { init } = await import("../author/init/init.js");
      const run = (ask?: Ask): Promise<InitResult> => init(process.cwd(), flags, ask);
      const asks = process.stdin.isTTY && process.stdout.isTTY && !flags.yes && !flags.json;
      const result = await (asks ? withQuestions(run) : run());
      process.stdout.write(flags.json ? initJson(result) : initText(result));
    });
}
