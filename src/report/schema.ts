import * as z from "zod";
import { EXIT } from "../core/errors.js";
import { RULES, type RuleId } from "../core/rules.js";
import type { Report } from "../model/report.js";

// Objects are loose: fields are only ever added, so those of a later firedrill pass through.
const object = z.looseObject;
const text = z.string();
const texts = z.array(text);
const ms = z.number();
const line = z.int().positive().optional();
const place = { file: text.optional(), line };

const answer = z.union([
  object({ status: z.int(), ms }),
  object({ status: z.null(), why: z.enum(["timeout", "refused", "reset"]) }),
]);

const notSent = object({ status: z.null(), why: z.literal("not sent") });

const message = object({ headers: z.array(z.tuple([text, text])), body: text });

const event = z.discriminatedUnion("kind", [
  object({ kind: z.enum(["log", "fault", "heal", "restart", "run"]), ms, text, line }),
  object({
    kind: z.literal("exchange"),
    ms,
    text,
    line,
    request: message,
    answer,
    response: message.optional(),
    diff: texts.optional(),
    calls: texts.optional(),
    effects: texts.optional(),
  }),
]);

const scenario = object({
  id: text,
  file: text,
  line,
  name: text,
  status: z.enum(["passed", "failed", "skipped"]),
  ms,
  reason: text.optional(),
  timeline: z.array(event),
});

const rule = z.enum(Object.keys(RULES) as RuleId[], "not a rule of this version of firedrill");

const finding = object({
  rule,
  severity: z.enum(["error", "warning"]),
  message: text,
  next: text,
  scenario: text.optional(),
  dependency: text.optional(),
  fault: text.optional(),
  route: text.optional(),
  atStake: texts.optional(),
  failing: texts.optional(),
  perRow: z.int().optional(),
  cause: text.optional(),
  ...place,
  diff: texts.optional(),
  detail: texts.optional(),
  log: texts.optional(),
  replay: text.optional(),
});

const verdict = { verdict: z.enum(["passed", "finding", "undecided", "not tried"]), rule: rule.optional(), text };

const trial = object(verdict).optional();

const otherTrial = object({
  kind: z.enum(["race", "stranger", "growth", "bystander", "drain", "redelivery", "takeover", "forgery"]),
  name: text,
  ...verdict,
});

const exploredCall = object({
  dependency: text,
  call: text,
  nth: z.int().positive(),
  worker: z.string().optional(),
  ways: object({ error: trial, cut: trial, lost: trial, hang: trial }),
});

const cell = object({
  dependency: text,
  fault: text,
  live: answer.nullable(),
  ready: answer.nullable(),
  traffic: z.array(answer.or(notSent).and(object({ request: text, ok: z.boolean() }))),
  verdict: z.enum(["honest", "warning", "failed", "known", "tolerated", "no effect", "undecided", "skipped"]),
  scenario: text,
  reason: text.optional(),
});

const budget = object({
  scenario: text,
  name: text,
  limitMs: ms,
  samplesMs: z.array(ms),
  suggestedLimitMs: ms,
  boundary: z.enum(["enforced", "not enforced", "untested"]),
});

const shard = object({
  index: z.int().positive(),
  count: z.int().positive(),
  plan: text,
  filtered: z.boolean(),
}).refine(({ index, count }) => index <= count, "the index is past the count");

/** The annotation makes the compiler hold this schema to the model. */
export const reportSchema: z.ZodType<Report> = object({
  version: z.literal(1, "this firedrill reads version 1"),
  command: z.enum(["verify", "record", "audit", "explore"]),
  ok: z.boolean(),
  exitCode: z.literal(Object.values(EXIT)),
  complete: z.boolean(),
  error: object({ message: text, ...place, next: text.optional(), log: texts.optional() }).nullable(),
  ms,
  folder: text,
  dependencies: z.array(object({ name: text, description: text })),
  scenarios: z.array(scenario),
  findings: z.array(finding),
  known: z.array(finding.extend({ reason: text })).optional(),
  notes: z.array(object({ message: text, ...place })),
  matrix: z.array(cell).optional(),
  budgets: z.array(budget).optional(),
  upgrade: object({ scenario: text, hasMigration: z.boolean() }).optional(),
  explored: z
    .array(
      object({ route: text, scenario: text, calls: z.array(exploredCall), others: z.array(otherTrial).optional() }),
    )
    .optional(),
  coverage: z.array(object({ operation: text, reached: texts, missed: texts })).optional(),
  written: texts.optional(),
  digest: text.nullish(),
  shard: shard.optional(),
});
