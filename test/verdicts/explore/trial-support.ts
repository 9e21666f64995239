import { judgeTrial } from "../../../src/explore/judge.js";
import { UsualEffects } from "../../../src/explore/usual-effects.js";
import type { Effect, WaitingJob } from "../../../src/model/effect.js";
import type { SeenCall, Trial } from "../../../src/model/explore.js";
import type { Answer } from "../../../src/util/http.js";
import { added, answer, called, changed, exchange, NOW, run, SHOP, sql } from "../support.js";

export const ORDER = added("orders", { total: 10 });
export const LEDGER = added("ledger", { amount: 10 });
export const CHARGE = called("POST /charges", { amount: 10 });
export const debit = (to: number): Effect => changed("users", { credit: 100 }, { credit: to });

export interface Story extends Partial<Trial> {
  /** The request, if it is not `POST /orders`. */
  line?: string;
  /** What one clean send leaves, and two. By default two leave twice as much. */
  once?: Effect[];
  twice?: Effect[];
  /** What another clean send leaves, if that is something else. */
  onceMore?: Effect[];
  usually?: Answer;
  usualCalls?: SeenCall[];
  usuallyWaiting?: WaitingJob[];
  habits?: Record<string, number>;
  /** Those of the failed attempt. The one with a `way` is the one that was failed. */
  calls?: SeenCall[];
  /** The answer under the fault, and to the retry. */
  gets?: Answer;
  again?: Answer;
  leaves?: Effect[];
  waiting?: WaitingJob[];
}

export function judged(story: Story): ReturnType<typeof judgeTrial> {
  const { once = [ORDER, LEDGER], twice = [...once, ...once], onceMore = once, usually = answer(201) } = story;
  const { calls = [sql("COMMIT", { way: "cut" })], gets = usually, again, leaves = once, waiting } = story;
  const clean = { ...run(once, usually, story.usualCalls), waiting: story.usuallyWaiting };
  if (story.line) clean.exchange = exchange(story.line, usually);
  const usual = new UsualEffects({ once: [clean, run(onceMore, usually)], twice: [run(twice, usually)] });
  const trial = {
    fault: calls.find(({ way }) => way),
    isDelivered: true,
    first: run([], gets, calls),
    retry: again && run([], again),
    reading: { effects: leaves, now: NOW, waiting },
    log: [],
    ...story,
  };
  const habits = { effects: [], calls: story.habits ?? {}, startUp: [], startUpMs: 0 };
  return judgeTrial(trial, { usual, dependencies: SHOP.dependencies, habits });
}

/** `passes`, `undecided: …`, or `mild lost-write: db.ledger`. */
export function verdict(story: Story): string {
  const found = judged(story);
  if (typeof found !== "object") return found === undefined ? "passes" : `undecided: ${found}`;
  return `${found.isMild ? "mild " : ""}${found.rule}: ${found.atStake.join(", ")}`;
}
