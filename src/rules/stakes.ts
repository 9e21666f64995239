/**
 * What a charge is about, in words that are the same from run to run and differ for any other fault of the service. An
 * accepted entry is held against these, so a change of wording here makes users' entries miss.
 */
import { routeOf } from "../effects/places.js";
import type { EffectDifference } from "../model/effect.js";
import type { Difference, ExchangeEvent, Observation } from "../model/history.js";
import { groupBy, unique } from "../util/group.js";
import { plural } from "../util/text.js";
import type { Charge } from "./rule.js";

/** A small number or a few words. An id, a time or a token would be another in the next run. */
const PLAIN = /^"?(-?\d{1,6}(\.\d{1,4})?|[A-Za-z][a-z]*([ _.:/-][A-Za-z][a-z]*)*|[A-Z_]+|\((absent|present)\))?"?$/;
const MAX_PLAIN_LENGTH = 40;

/** `when` is the faults in force. It is part of every stake, so that no entry for one fault covers another. */
export function stakes(
  request: { method: string; path: string } | undefined,
  places: string[],
  when = "",
): Pick<Charge, "route" | "atStake"> {
  const atStake = unique(places.map((place) => `${place.trim()} ${when.trim()}`.trim())).sort();
  return { ...(request && { route: routeOf(request) }), atStake };
}

/** The request as its step has it, where that is known: a captured value in its path may look like a fixed part. */
export function writtenRequest(seen: Observation, { request, at }: ExchangeEvent): { method: string; path: string } {
  if (seen.kind === "budget" && seen.task.budget.at === at) return seen.task.budget;
  const results = seen.kind === "scenario" ? seen.steps : seen.kind === "outage" ? seen.healthy.traffic : [];
  return results.find(({ step }) => step.at === at)?.step ?? request;
}

/** `$.users[*].email`: without the indexes, and the keys that may be ids. */
export function anyItem(where: string): string {
  return where.replace(/\[(\d+|"[^"]*\d[^"]*")\]/g, "[*]");
}

function lengthOf(list: string): string | undefined {
  try {
    return `a list of ${plural(JSON.parse(list).length, "item")}`;
  } catch {
    return undefined;
  }
}

function steadyValue(value: string | undefined): string | undefined {
  if (value === undefined) return "missing";
  if (value.startsWith("[")) return lengthOf(value);
  return value !== "" && value.length <= MAX_PLAIN_LENGTH && PLAIN.test(value) ? value : undefined;
}

/** `$.total is 11, not 12`, with as much of the values as will be the same next time. */
export function stakeOfDifference({ where, wanted, got }: Difference): string {
  if (where === "status") return `status is ${got?.replace(/^no answer.*/s, "missing")}, not ${wanted}`;
  if (where === "latency") return `latency is not ${wanted}`;
  const place = where.replace(/\["[^"]*\d[^"]*"\]/g, "[*]");
  const [should, is] = [steadyValue(wanted), steadyValue(got)];
  if (is === should) return `${place} differs`;
  if (is === undefined) return `${place} is not ${should}`;
  return should === undefined ? `${place} is ${is}` : `${place} is ${is}, not ${should}`;
}

/** An error's words, without the long numbers that would be others in the next run. */
export function stakeOfError(message: string): string {
  return message.replace(/\d{3,}/g, "*");
}

function stakeOfEffect({ dependency, place, kind, part, wanted, got }: EffectDifference): string {
  const where = `${dependency}.${place}${kind === "call" ? "" : ` ${kind}`}`;
  if (part !== undefined) return stakeOfDifference({ where: `${where} ${part}`, wanted, got });
  if (wanted === undefined) return `${where} is extra`;
  return got === undefined ? `${where} is missing` : stakeOfDifference({ where, wanted, got });
}

/** A second extra charge is not the first, so equal differences are numbered. */
export function stakesOfEffects(differences: EffectDifference[]): string[] {
  return [...groupBy(differences, stakeOfEffect)].flatMap(([stake, alike]) =>
    alike.map((_, index) => (index > 0 ? `${stake} (${index + 1})` : stake)),
  );
}
