/** A trial as the evidence of a finding. */

import type { Redactor } from "../core/redactor.js";
import { describeCall } from "../criteria/call-faults.js";
import { fullPlaceOf } from "../effects/places.js";
import { showEffect } from "../effects/show.js";
import { slotOf } from "../explore/usual-effects.js";
import type { Effect } from "../model/effect.js";
import type { SeenCall, Symptom, Trial } from "../model/explore.js";
import { unique } from "../util/group.js";
import { plural } from "../util/text.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";

/** Of a long list of calls, this many are shown on each side of the failed one. */
const CALLS_AROUND = 8;

/** Of the effects that are as they should be, this many lines are shown. A message names this many that are not. */
const [KEPT_LINES, PHRASES] = [6, 3];

/** In characters. */
const WIDE_ROW = 120;

const MISSING = { added: "lacks a row", changed: "lacks a change", removed: "keeps a row", call: "is not made" };
const EXTRA = {
  added: "has a row too many",
  changed: "has a change too many",
  removed: "loses a row too many",
  call: "is made again",
};

type Difference = Pick<Symptom, "missing" | "extra" | "differing">;

const FAILED_AS = { error: "got an error", cut: "cut off", lost: "carried out, answer lost", hang: "hung" };

function showCall(seen: SeenCall): string {
  const { dependency, way, outcome, afterReplyMs, worker } = seen;
  const fate = way ? FAILED_AS[way] : outcome?.kind === "error" ? `error ${outcome.code}` : undefined;
  const remarks = [fate, worker ? `worker ${worker}` : afterReplyMs > 0 && "after the reply"]
    .filter(Boolean)
    .join(", ");
  return `${way ? "✗" : " "} ${dependency}: ${describeCall(seen)}${remarks && `  (${remarks})`}`;
}

/** The request's calls with the failed one marked, and what the caller was told. */
export function showCourse(
  { first, retry, repeats }: Pick<Trial, "first" | "retry" | "repeats">,
  redactor: Redactor,
): string[] {
  const { calls } = first;
  const failed = calls.findIndex(({ way }) => way);
  const [from, to] = [Math.max(0, failed - CALLS_AROUND), failed + CALLS_AROUND + 1];
  return [
    ...(from > 0 ? [`  … ${from} more`] : []),
    ...calls.slice(from, to).map(showCall),
    ...(to < calls.length ? [`  … ${calls.length - to} more`] : []),
    showExchange(first.exchange, redactor),
    ...(retry
      ? [
          `${repeats ? `After ${repeats.count} such failures, with no fault` : "Sent again"}: ${showExchange(retry.exchange, redactor)}`,
        ]
      : []),
  ];
}

/** Against one clean send: `-` is what it has and the trial lacks, `+` what the trial has beyond it. */
export function showGap(
  { missing, extra, differing = {} }: Difference,
  { reading }: Pick<Trial, "reading">,
  redactor: Redactor,
): string[] {
  if (!reading || missing.length + extra.length === 0) return [];
  const lines = (sign: string, all: Effect[]): string[] =>
    showEffects({ all, now: reading.now }, redactor).map((line) => `${sign} ${line}`);
  // Of a wide row, the one column that matters would be cut off.
  const narrowed = (effect: Effect): Effect => {
    const parts = differing[slotOf(effect)];
    if (effect.kind === "call" || !parts?.length || showEffect(effect, reading.now).length < WIDE_ROW) return effect;
    const columns = effect.table.columns.filter(({ name }) => parts.some((part) => `${part}.`.startsWith(`${name}.`)));
    return { ...effect, table: { ...effect.table, columns } };
  };
  const kept = lines(
    " ",
    reading.effects.filter((effect) => !extra.includes(effect)),
  );
  const context = kept.length > KEPT_LINES ? [...kept.slice(0, KEPT_LINES - 1), "  and more"] : kept;
  return [...context, ...lines("-", missing.map(narrowed)), ...lines("+", extra.map(narrowed))];
}

/** `db.ledger lacks a row, and db.users has another credit`. */
export function describeGap({ missing, extra, differing = {} }: Difference): string {
  const phraseOf = (effect: Effect, words: Record<Effect["kind"], string>): string => {
    const [part, ...more] = differing[slotOf(effect)] ?? [];
    return `${fullPlaceOf(effect)} ${part ? `has another ${part}${more.length > 0 ? ` (and ${plural(more.length, "more value")})` : ""}` : words[effect.kind]}`;
  };
  const phrases = unique([
    ...missing.map((effect) => phraseOf(effect, MISSING)),
    ...extra.map((effect) => phraseOf(effect, EXTRA)),
  ]);
  const [last, rest] = [
    phrases.length > PHRASES ? `${phrases.length - PHRASES + 1} more things differ` : phrases.at(-1),
    phrases.slice(0, Math.min(PHRASES, phrases.length) - 1),
  ];
  return rest.length > 0 ? `${rest.join(", ")} and ${last}` : `${last}`;
}
