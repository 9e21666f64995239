/** The guard's part of a report. */

import { Redactor } from "../core/redactor.js";
import { RULES } from "../core/rules.js";
import { diffLines } from "../match/excerpts.js";
import type { Config } from "../model/config.js";
import type { Finding } from "../model/report.js";
import type { Loosening } from "../policy/change.js";
import { type Json, stringifyJson } from "../util/json.js";
import { shorten } from "../util/text.js";

const MAX_VALUE_LENGTH = 300;

/** Hides what either side declares secret: the branch may be the one that takes a name off the list. */
export function redactorFor(configs: Config[]): Redactor {
  const redactor = new Redactor();
  for (const name of configs.flatMap(({ secrets }) => secrets)) {
    const values = [
      process.env[name],
      ...configs.flatMap(({ service }) => [service, ...service.workers].map(({ env }) => env[name])),
    ];
    for (const value of values) if (value && !value.includes("${{")) redactor.add(name, value);
  }
  return redactor;
}

export function findingOf({ what, was, now, unshown, at }: Loosening, redactor = new Redactor()): Finding {
  const [before, after] = [was, now].map((value) =>
    value === undefined || unshown ? undefined : redactor.text(stringifyJson(value as Json)),
  );
  const line = (sign: string, text?: string): string[] => (text ? [`${sign} ${shorten(text, MAX_VALUE_LENGTH)}`] : []);
  const diff = before && after ? diffLines("", before, after) : [...line("-", before), ...line("+", after)];
  return {
    rule: "weakened",
    severity: "error",
    message: `${redactor.text(what)}.`,
    next: RULES.weakened.fix,
    ...at,
    ...(diff.length > 0 && { diff }),
  };
}

export function staleApproval(approvals: string[], digest: string): Finding {
  return {
    rule: "weakened",
    severity: "error",
    message: `The approval ${approvals.join(", ")} is not for this change, whose digest is ${digest}.`,
    next: "It is mistyped, or what is loosened has changed since. A maintainer reads the change again and approves it.",
  };
}
