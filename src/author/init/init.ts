import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { UsageError } from "../../core/errors.js";
import { parseConfig } from "../../project/config.js";
import { CONFIG_NAMES } from "../../project/discover.js";
import { parseDrill } from "../../project/drill.js";
import { createFile } from "../../project/save.js";
import { findRouteFile } from "../routes/index.js";
import { configLines } from "./config-text.js";
import { canDrill, drillLines } from "./drill-text.js";
import { schemaComment } from "./lines.js";
import { propose } from "./proposal.js";
import { type Answers, type Ask, settle } from "./questions.js";
import { openFolder, readClues } from "./readers/index.js";
import { guessesOf, type KeyedGuess, nextCommand, warningsOf } from "./summary.js";

const CONFIG = "firedrill.yaml";

export interface InitResult {
  /** The files written, as paths from the project's folder. */
  files: string[];
  guesses: KeyedGuess[];
  warnings: string[];
  /** What to mend before anything is run, since a run would reach something real. */
  first: string[];
  /** The shell command to run after that. */
  next: string;
}

/** Writes `firedrill.yaml` and a first drill into `root`. Runs nothing of the project's, and replaces no file. */
export async function init(root: string, given: Answers, ask?: Ask): Promise<InitResult> {
  const existing = CONFIG_NAMES.find((name) => existsSync(join(root, name)));
  if (existing) {
    throw new UsageError("The file already exists, and init overwrites nothing.", {
      at: { file: existing },
      next: "Run `firedrill audit`, or move the file away to start again.",
    });
  }
  const folder = openFolder(root);
  const clues = readClues(folder);
  const proposal = await settle(propose(folder, clues), given, ask);

  const probe = proposal.ready ?? proposal.live;
  const drillFile = posix.join(
    posix.dirname((probe && findRouteFile(root, probe.value.path)) ?? "."),
    "health.drill.yaml",
  );
  const config = [...schemaComment(root, CONFIG, "firedrill"), ...configLines(proposal, proposal.start), ""].join("\n");
  const drill = [...schemaComment(root, drillFile, "drill"), ...drillLines(proposal), ""].join("\n");
  // Neither file is written unless both load.
  parseDrill(Buffer.from(drill), drillFile, parseConfig(Buffer.from(config), CONFIG));

  const hasDrill = existsSync(join(root, drillFile));
  createFile(root, CONFIG, config);
  const writesDrill = !hasDrill && canDrill(proposal);
  if (writesDrill) createFile(root, drillFile, drill);
  return {
    files: writesDrill ? [CONFIG, drillFile] : [CONFIG],
    guesses: guessesOf(proposal),
    warnings: [
      ...warningsOf(root, proposal),
      ...(hasDrill ? [`${drillFile} already exists, and was left as it is.`] : []),
    ],
    first: proposal.hazards.map(({ remedy }) => remedy),
    next: nextCommand(root, proposal, clues),
  };
}
