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
  const isNew = (key: string): boolean => isPassword(key) && wordsIn(key).includes("new");
  const proof = keys.find(isOldPassword) ?? (keys.some(isNew) ? keys.find((key) => key === "password") : undefined);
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

const workIn = (clean: CleanRun): Effect[] => realEffects(clean).filter((effect) => !isDeliveryLog(effect));

/** A service may log a forgery, answer 200 and drop it. Only a request that does more than that can show the difference. */
export function doesWork(clean: CleanRun): boolean {
  return workIn(clean).length > 0 || (clean.effects.length === 0 && writesIn(clean).length > 0);
}

/** Whether the forgery did the true request's work, whatever it was told. Where no effect is seen, a success with the same writes stands for that. */
export function isAccepted(forged: CleanRun, clean: CleanRun, unsteady: ReadonlySet<string>): boolean {
  if (clean.effects.length === 0) {
    const isSuccess = standingOf(forged.exchange.answer, clean.exchange.answer) === "success";
    return isSuccess && writesIn(clean).every((write) => writesIn(forged).includes(write));
  }
  const steady = workIn(clean).filter((effect) => !unsteady.has(slotOf(effect)));
  const usual = new UsualEffects({ once: [clean], twice: [] });
  return steady.length > 0 && steady.every((effect) => usual.has(forged, effect));
}
