/** What is wrong with two requests that ran at once, if anything. With MySQL and MongoDB, only the answers count. */
import { timedOut } from "../../criteria/answers.js";
import { fullPlaceOf } from "../../effects/places.js";
import type { Effect } from "../../model/effect.js";
import type { SeenCall } from "../../model/explore.js";
import type { Interleaving, Outcome, RaceSymptom, Side } from "../../model/race.js";
import { unique } from "../../util/group.js";
import type { Answer } from "../../util/http.js";
import { leavesOf, stringifyJson } from "../../util/json.js";
import { isHarmlessTwice, leavesOnlyObjects } from "../excuses.js";
import { countIn, effectsIn, sizeOfGap, slotsIn } from "../usual-effects.js";
import { idsIn, isOneOfAKind, prizeIn } from "./answers.js";
import { isSelfPair, type Oracle, SIDES } from "./oracle.js";

/** Postgres's and MySQL's. */
const DEADLOCK = ["40P01", "1213"];
const CHECK_VIOLATION = ["23514", "3819"];
const GAVE_UP_WAITING = ["55P03", "57014", "1205"];

function symptom(kind: RaceSymptom["kind"], atStake: string[], isMild = false): RaceSymptom {
  return { kind, isMild, atStake: unique(atStake).sort(), missing: [], extra: [] };
}

const BOTH_WON = symptom("both-won", ["two successes"]);

/** Each value that only one may have, with where it is: `db.tickets.number 7`. */
function numbersIn(effect: Effect): [place: string, value: string][] {
  const values =
    effect.kind === "call"
      ? (effect.call.json ?? effect.call.form ?? {})
      : Object.fromEntries(
          Object.entries(effect.row).filter(([name]) => effect.kind === "added" || Object.hasOwn(effect.before, name)),
        );
  return leavesOf(values)
    .filter(({ leaf, path }) => leaf !== null && isOneOfAKind(path.join(" ")))
    .map(({ leaf, path }) => [`${fullPlaceOf(effect)}.${path.join(".")}`, stringifyJson(leaf)]);
}

function twinsIn(outcome: Outcome, slot: string): string[] {
  const seen = new Set<string>();
  const numbers = effectsIn(outcome, slot).flatMap((effect) =>
    effect.kind !== "call" && effect.count > 1 ? [effect, effect].flatMap(numbersIn) : numbersIn(effect),
  );
  return numbers.filter((number) => seen.size === seen.add(String(number)).size).map(([place]) => place);
}

/** Ids are compared by their place, so this is what shows that two were given the same. */
function sameValues(run: Interleaving, oracle: Oracle): string[] {
  const serial = oracle.runs.map(({ outcomes: [, , both] }) => both);
  const inEffects = slotsIn([run])
    .filter((slot) => serial.every((both) => countIn(both, slot) === countIn(run, slot)))
    .flatMap((slot) =>
      twinsIn(run, slot).filter((place) => serial.every((both) => !twinsIn(both, slot).includes(place))),
    );
  const isShared = ({ exchanges: [a, b] }: Outcome, place: string): boolean | undefined => {
    const [one, other] = [idsIn(a?.answer).get(place), idsIn(b?.answer).get(place)];
    return one === undefined || other === undefined ? undefined : one === other;
  };
  const inAnswers = [...idsIn(run.exchanges[0].answer).keys()].filter(
    (place) =>
      isSelfPair(oracle.pair) && isShared(run, place) && serial.every((both) => isShared(both, place) === false),
  );
  return inEffects.length > 0 ? inEffects : inAnswers.map((place) => `$.${place}`);
}

/** Whether both got what, in turn, only the first gets. */
function haveBothWon({ exchanges }: Interleaving, oracle: Oracle): boolean {
  const isExcused = (wanted: Answer): boolean => oracle.maySucceedAnyway(0, exchanges[0].answer, wanted);
  if (!isSelfPair(oracle.pair) || oracle.answersOf(0, "second").some(isExcused)) return false;
  const [won, lost] = (["first", "second"] as const).map((place) => oracle.answersOf(0, place).map(prizeIn));
  return exchanges.every(
    ({ answer }) =>
      oracle.standing(0, answer) === "success" &&
      won?.every((prize) => prize === prizeIn(answer)) &&
      !lost?.includes(prizeIn(answer)),
  );
}

/** Whether the request that was not held failed only because it waited for the held one longer than it cares to. */
function hasRunOutOfPatience(side: Side, run: Interleaving, oracle: Oracle): boolean {
  if (side === run.hold.side) return false;
  const failed = run.calls.filter((call) => call.side === side && call.outcome?.kind === "error");
  const isTimeout = ({ outcome, gist }: (typeof failed)[number]): boolean =>
    outcome?.kind === "error" && GAVE_UP_WAITING.includes(outcome.code) && !/\bnowait\b/i.test(gist);
  if (failed.length > 0) return failed.every(isTimeout);
  const usualMs = Math.min(...oracle.answersOf(side, "first").map(({ ms }) => ms));
  return run.progress !== "answered" || run.exchanges[side].answer.ms > 2 * usualMs + 10;
}

/**
 * Whether a `CHECK` stopped a request that succeeds in any order. It then tried to write what it never writes in turn, such
 * as a second refund, and with the row further from its bound that would have been stored.
 */
function wasSavedByCheck(side: Side, run: Interleaving, oracle: Oracle): boolean {
  const isViolation = ({ outcome }: SeenCall): boolean =>
    outcome?.kind === "error" && CHECK_VIOLATION.includes(outcome.code);
  return (
    run.calls.some((call) => call.side === side && isViolation(call)) &&
    oracle.answersOf(side, "second").every((answer) => oracle.standing(side, answer) === "success")
  );
}

function losersFailure(run: Interleaving, oracle: Oracle): RaceSymptom | undefined {
  const fails = (side: Side): boolean => {
    const { answer } = run.exchanges[side];
    const usual = [...oracle.answersOf(side, "first"), ...oracle.answersOf(side, "second")];
    const isUsual = usual.some(({ status }) => status === answer.status);
    return oracle.standing(side, answer) === "failure" && !isUsual && !hasRunOutOfPatience(side, run, oracle);
  };
  if (SIDES.some((side) => fails(side) && wasSavedByCheck(side, run, oracle)))
    return symptom("saved-by-check", ["a CHECK constraint"]);
  return SIDES.some(fails) ? symptom("loser-fails", ["a server error"], true) : undefined;
}

/** Gives nothing if some legal outcome has both these effects and these answers. */
function illegality(run: Interleaving, oracle: Oracle): RaceSymptom | undefined {
  const compared = oracle.compare(run);
  const sameEffects = compared.filter(({ gap }) => sizeOfGap(gap) === 0);
  if (sameEffects.some(({ fits }) => fits)) return undefined;
  const fitting = compared.find(({ fits }) => fits);
  const nearest = fitting ?? compared.find(({ legal }) => legal.baseline.once[0].exchanges.every(Boolean));
  if (!nearest || (!fitting && sameEffects.length > 0)) return BOTH_WON;
  const { gap, legal } = nearest;
  const isMild =
    !!fitting && (leavesOnlyObjects(gap) || (gap.missing.length === 0 && gap.extra.every(isHarmlessTwice)));
  const places = [...gap.missing, ...gap.extra].map(fullPlaceOf);
  return { ...symptom("effects", places, isMild), ...gap, differing: legal.differing(gap, run.now) };
}

export function judgeRace(run: Interleaving, oracle: Oracle): RaceSymptom | undefined {
  if (run.crash) return symptom("crash", ["a crash"]);
  if (run.exchanges.some(({ answer }) => timedOut(answer))) return symptom("no-answer", ["no answer"]);
  const victim = run.calls.find(({ outcome }) => outcome?.kind === "error" && DEADLOCK.includes(outcome.code));
  // A deadlock only warns if the service tries again and both succeed.
  const wasRetried = SIDES.every((side) => oracle.standing(side, run.exchanges[side].answer) === "success");
  const deadlock = victim && symptom("deadlock", [`a deadlock on ${victim.dependency}`], wasRetried);
  if (deadlock && !wasRetried) return deadlock;
  const illegal = illegality(run, oracle) ?? (haveBothWon(run, oracle) ? BOTH_WON : undefined);
  const twins = illegal ? [] : sameValues(run, oracle);
  return illegal ?? (twins.length > 0 ? symptom("same-value", twins) : (deadlock ?? losersFailure(run, oracle)));
}
