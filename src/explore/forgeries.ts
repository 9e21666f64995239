/** A request that carries a proof, as somebody would send it who does not have that. */
import { wordsIn } from "../match/words.js";
import type { RequestStep } from "../model/drill.js";
import type { CleanRun } from "../model/explore.js";
import { isObject, type Json, keyOf, leavesOf } from "../util/json.js";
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
    { proof: "signature", how: "no", step: { ...step, sign: undefined } },
  ];
}

/** A form may always send the present password, and need it only beside a new one. */
function passwordForgeries(step: RequestStep): Forgery[] {
  const part = step.json === undefined ? "form" : "json";
  const fields = (step[part] ?? null) as Json;
  const keys = leavesOf(fields).flatMap(({ leaf, path }) => (leaf ? keyOf(path) : []));
  const proof = keys.find(isOldPassword);
  if (!proof || !keys.some((key) => isPassword(key) && !isOldPassword(key))) return [];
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

/** A service may answer 200 to a forgery and drop it, so only a request that does something can show that it does not. */
export function doesWork(clean: CleanRun): boolean {
  return realEffects(clean).length > 0 || (clean.effects.length === 0 && writesIn(clean).length > 0);
}

/** Whether the forgery got all that the true request does. Where no effect is seen, the writes stand for them. */
export function isAccepted(forged: CleanRun, clean: CleanRun, unsteady: ReadonlySet<string>): boolean {
  if (standingOf(forged.exchange.answer, clean.exchange.answer) !== "success") return false;
  if (clean.effects.length === 0) return writesIn(clean).every((write) => writesIn(forged).includes(write));
  const { missing } = new UsualEffects({ once: [clean], twice: [] }).gap(forged, clean);
  return missing.every((effect) => unsteady.has(slotOf(effect)));
}
