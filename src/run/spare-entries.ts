/** Notes on the accepted entries that a run had the chance to need, and did not. */

import { levelOf } from "../core/rules.js";
import { describeEntry } from "../criteria/accepted.js";
import type { RunKind } from "../model/accepted.js";
import type { Config } from "../model/config.js";
import type { Note } from "../model/report.js";
import type { Draft } from "./conclude.js";
import type { Sifted } from "./known.js";
import type { VerifyOptions } from "./options.js";

function kindsOf({ command, explored, budgets, upgrade }: Draft, { cold }: VerifyOptions): RunKind[] {
  const extras: (RunKind | false | undefined)[] = [
    explored && "explore",
    budgets && "budgets",
    cold && "cold",
    upgrade && "upgrade",
  ];
  return [command, ...extras.flatMap((kind) => kind || [])];
}

function adviceOn({ entry, steps, perRow }: Sifted["spare"][number]): string {
  if (steps === 0) return "no longer fires, so remove its entry";
  if (steps < entry.steps) return `now fires at ${steps} of its ${entry.steps} steps, so lower \`steps\``;
  return `makes fewer calls than it did, so lower \`perRow\` to ${perRow}`;
}

/** `draft` is that of a run which has ended with no error. */
export function notesOnSpareEntries(
  spare: Sifted["spare"],
  draft: Draft,
  config: Config,
  options: VerifyOptions,
): Note[] {
  // Under --url the dependencies cannot be seen.
  if (!draft.complete || options.url !== undefined) return [];
  const kinds = kindsOf(draft, options);
  // A table stays small after the migration for which it was accepted has been merged.
  return spare
    .filter(({ entry }) => entry.rule !== "migration-blocks")
    .filter(({ entry }) => kinds.includes(entry.seenIn) && levelOf(config, entry.rule) !== "off")
    .map((one) => ({
      message: `This accepted finding ${adviceOn(one)}: ${describeEntry(one.entry)}.`,
      ...one.entry.at,
    }));
}
