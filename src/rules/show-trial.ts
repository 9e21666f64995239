/** A trial as the evidence of a finding. */
import type { Redactor } from "../core/redactor.js";
import { describeCall } from "../criteria/call-faults.js";
import type { Effect } from "../model/effect.js";
import type { CleanRun, SeenCall, Symptom, Trial } from "../model/explore.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";

/** Of a long list of calls, this many are shown on each side of the failed one. */
const CALLS_AROUND = 8;

const FAILED_AS = { error: "got an error", cut: "cut off", lost: "carried out, answer lost", hang: "hung" };

function showCall(seen: SeenCall): string {
  const { dependency, way, outcome, afterReplyMs } = seen;
  const fate = way ? FAILED_AS[way] : outcome?.kind === "error" ? `error ${outcome.code}` : undefined;
  const remarks = [fate, afterReplyMs > 0 && "after the reply"].filter(Boolean).join(", ");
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
  { missing, extra }: Symptom,
  clean: CleanRun,
  { reading }: Trial,
  redactor: Redactor,
): string[] {
  if (missing.length + extra.length === 0) return [];
  const lines = (sign: string, all: Effect[], now = clean.now): string[] =>
    showEffects({ all, now }, redactor).map((line) => `${sign} ${line}`);
  const kept = clean.effects.filter((effect) => !missing.includes(effect));
  return [...lines(" ", kept), ...lines("-", missing), ...lines("+", extra, reading?.now)];
}
