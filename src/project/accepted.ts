/** Reads `firedrill.accepted.yaml`. */
import * as z from "zod";
import { RULES, type RuleId } from "../core/rules.js";
import { isCounted, usualRunOf } from "../criteria/accepted.js";
import type { AcceptedEntry } from "../model/accepted.js";
import {
  mapping,
  oneOrMore,
  orEmpty,
  scalar,
  splitRequestLine,
  version,
  wholeNumber,
  words,
} from "../schema/values.js";
import { unique } from "../util/group.js";
import { given } from "../util/objects.js";
import { validate } from "./validate.js";
import { YamlSource } from "./yaml-source.js";

export const ACCEPTED_FILE = "firedrill.accepted.yaml";

export const WEAKENED_REFUSAL = {
  message: "`weakened` cannot be accepted.",
  next: "Put back what was loosened, or have a maintainer approve its digest with --approve.",
};

export const ACCEPTABLE_RULES = (Object.keys(RULES) as RuleId[]).filter((rule) => rule !== "weakened");

const entrySchema = mapping({
  rule: z.enum(ACCEPTABLE_RULES).describe("The finding's rule."),
  severity: z.enum(["error", "warning"]).default("error").describe("An entry for a `warning` covers no error."),
  route: z
    .string()
    .regex(/^\s*[A-Za-z-]+\s+\S/, "must be a method and a path, such as POST /orders/*")
    .optional()
    .describe("The finding's route, to the letter. With none, the entry covers only a finding that has none."),
  dependency: words.optional().describe("The finding's dependency. With none, it covers only a finding that has none."),
  atStake: orEmpty(oneOrMore(words), []).describe("All that the finding has at stake must be among these."),
  failing: oneOrMore(words)
    .optional()
    .describe("For `lost-write`: the calls whose failure may lose the write. By default, any."),
  perRow: wholeNumber(1, 10_000).optional().describe("For an N+1: how many different calls may be made for each row."),
  steps: wholeNumber(1, 10_000)
    .optional()
    .describe("For `mismatch`, `effects-changed`, `order-dependent` and `flaky`: at how many steps. 1 by default."),
  seenIn: z
    .enum(["verify", "record", "audit", "explore", "upgrade", "cold", "budgets"])
    .optional()
    .describe("The kind of run that may note that the finding is gone. By default, the rule's usual one."),
  reason: scalar.describe("Why it is put up with. Reports show it."),
});

export const acceptedFile = mapping({
  version,
  accepted: orEmpty(z.array(entrySchema), []).describe("Findings that are known, and fail nothing."),
});

const ONLY_FOR: Record<string, RuleId> = { failing: "lost-write", perRow: "unbounded-query" };

const tidy = (texts: string[]): string[] => unique(texts.map((text) => text.trim())).sort();

function refuseWeakened(source: YamlSource): void {
  const entries = z.object({ accepted: z.array(z.object({ rule: z.unknown() })) }).safeParse(source.value).data;
  const index = entries?.accepted.findIndex(({ rule }) => rule === "weakened") ?? -1;
  if (index >= 0) throw source.error(["accepted", index, "rule"], WEAKENED_REFUSAL.message, WEAKENED_REFUSAL.next);
}

/** A file that is missing or holds only comments accepts nothing. */
export function parseAccepted(bytes: Buffer | undefined): AcceptedEntry[] {
  const source = bytes && new YamlSource(bytes, ACCEPTED_FILE);
  if (!source || source.value === null) return [];
  refuseWeakened(source);
  return validate(acceptedFile, source).accepted.map((raw, index): AcceptedEntry => {
    const path = ["accepted", index];
    const { rule, severity, steps = 1, seenIn = usualRunOf(rule) } = raw;
    const reason = source.typed([...path, "reason"], raw.reason).trim();
    if (reason === "") throw source.error([...path, "reason"], '"reason" must not be empty.');
    if (raw.steps !== undefined && !isCounted(rule))
      throw source.error([...path, "steps"], `"steps" does not apply to ${rule}, whose entries cover every step.`);
    for (const [key, only] of Object.entries(ONLY_FOR))
      if (key in raw && rule !== only) throw source.error([...path, key], `"${key}" applies only to ${only}.`);
    const request = raw.route === undefined ? undefined : splitRequestLine(raw.route);
    const route = request && `${request.method} ${request.path}`;
    const [dependency, atStake] = [raw.dependency?.trim(), tidy(raw.atStake)];
    const limits = { failing: raw.failing && tidy(raw.failing), perRow: raw.perRow, steps };
    return given({ rule, severity, route, dependency, atStake, ...limits, seenIn, reason, at: source.at(path) });
  });
}
