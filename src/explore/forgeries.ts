/** A request that carries a proof, as somebody would send it who does not have that. */
import { wordsIn } from "../match/words.js";
import type { RequestStep } from "../model/drill.js";
import type { Effect } from "../model/effect.js";
import type { CleanRun } from "../model/explore.js";
import { isObject, type Json, keyOf, leavesOf } from "../util/json.js";
import { isDeliveryLog } from "./excuses.js";
import { standingOf } from "./race/answers.js";
import { realEffects } from "./race/holds.js";
import { slotOf, UsualEffects } from "./usual-effects.js";

/** It is valid base64, which some schemes ask of a secret, and has all that a rule for passwords may ask. */
const WRONG = "Wr0ng+Secret/Of+Firedril";

const PASSWORD = /^pass(word|wd|phrase)?\d?$/;

export interface Forgery {
  /** `signature`, or the name of a field. */
  proof: string;
  /** `a wrong`, or `no`. */
  how: string;
  step: RequestStep;
}

const isPassword = (key: string): boolean => wordsIn(key).some((word) => PASSWORD.test(word));

const isOldPassword = (key: string): boolean =>
  isPassword(key) && wordsIn(key).some((word) => /^(old|current|existing|previous)$/.test(word));

/** One that is only there to be compared, as `confirmNewPassword` is, stands beside a plain `password` that is the new one. */
const isNewPassword = (key: string): boolean =>
  isPassword(key) && wordsIn(key).includes("new") && !/confirm|repeat|again/i.test(key);

/** The fields with `value` for the one of that name, at any depth. With no value, that one is left out. */
function withField(fields: Json, name: string, value?: Json): Json {
  if (!isObject(fields)) return fields;
  const entries = Object.entries(fields).flatMap(([key, inner]) => {
    if (key !== name) return [[key, withField(inner, name, value)]];
    return value === undefined ? [] : [[key, value]];
  });
  return Object.fromEntries(entries);
}

function signatureForgeries(step: RequestStep): Forgery[] {
  if (!step.sign) return [];
  return [
    { proof: "signature", how: "a wrong", step: { ...step, sign: { ...step.sign, secret: WRONG } } },
    { proof: "signature", how: "no", step: { ...step, sign: { ...step.sign, isWithheld: true } } },
  ];
}

/** A form may always send the present password, and need it only beside a new one. */
function passwordForgeries(step: RequestStep): Forgery[] {
  const part = step.json === undefined ? "form" : "json";
  const fields = (step[part] ?? null) as Json;
  const keys = leavesOf(fields).flatMap(({ leaf, path }) => (leaf ? keyOf(path) : []));
  const proof =
    keys.find(isOldPassword) ?? (keys.some(isNewPassword) ? keys.find((key) => key === "password") : undefined);
  if (!proof || !keys.some((key) => key !== proof && isPassword(key) && !isOldPassword(key))) return [];
  const sending = (value?: Json): RequestStep => ({ ...step, [part]: withField(fields, proof, value) });

  return [
    { proof, how: "a wrong", step: sending(WRONG) },
    { proof, how: "no", step: sending() },
  ];
}

export function forgeriesOf(step: RequestStep): Forgery[] {
  return [...signatureForgeries(step), ...passwordForgeries(step)];
}

const writesIn = ({ calls }: CleanRun): string[] =>
  calls.flatMap(({ dependency, call, isWrite, outcome }) =>
    isWrite && outcome?.kind !== "error" ? `${dependency} ${call}` : [],
  );

const isLogEntry = (effect: Effect): boolean => effect.kind === "added" && isDeliveryLog(effect);

export function doesWork(clean: CleanRun): boolean {
  return realEffects(clean).length > 0 || (clean.effects.length === 0 && writesIn(clean).length > 0);
}

/**
 * Whether the forgery did the true request's work, whatever it was told. Where no effect is seen, a success with the same
 * writes stands for that.
 *
 * A service may log a forgery, answer 200 and drop it, and it may count even the requests that it refuses. So it is only
 * `perhaps` if all the work looks like a log, or if the forgery was refused and left no entry in that.
 */
export function acceptanceOf(
  forged: CleanRun,
  clean: CleanRun,
  unsteady: ReadonlySet<string>,
): "surely" | "perhaps" | undefined {
  const isSuccess = standingOf(forged.exchange.answer, clean.exchange.answer) === "success";
  if (clean.effects.length === 0)
    return isSuccess && writesIn(clean).every((write) => writesIn(forged).includes(write)) ? "surely" : undefined;
  const usual = new UsualEffects({ once: [clean], twice: [] });
  const hasAll = (effects: Effect[]): boolean => effects.every((effect) => usual.has(forged, effect));
  const steady = realEffects(clean).filter((effect) => !unsteady.has(slotOf(effect)));
  const [log, work] = [steady.filter(isLogEntry), steady.filter((effect) => !isLogEntry(effect))];
  if (work.length === 0) return isSuccess && log.length > 0 && hasAll(log) ? "perhaps" : undefined;
  if (!hasAll(work)) return undefined;
  return isSuccess || hasAll(log) ? "surely" : "perhaps";
}
