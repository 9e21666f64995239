/** The ways of sending a pair: one after the other, at once, and the first over and over. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { capturedBy } from "../../../explore/names-used.js";
import { standingOf } from "../../../explore/race/answers.js";
import { type Oracle, otherThan } from "../../../explore/race/oracle.js";
import { longestGap, sortCalls } from "../../../explore/race/whose.js";
import { destinationOf } from "../../../explore/told.js";
import type { RequestStep } from "../../../model/drill.js";
import type { Reading, SeenCall, Send } from "../../../model/explore.js";
import type { ExchangeEvent } from "../../../model/history.js";
import type { Hold, Interleaving, Outcome, Pair, SerialRun, Side } from "../../../model/race.js";
import type { Answer } from "../../../util/http.js";
import { until } from "../../wait/until.js";
import { Checkpoint } from "../checkpoint.js";
import { Round, type Spot } from "../round.js";
import { sendBare } from "../send.js";
import type { Stop } from "../visit.js";
import { allowingForHold, overlap, type Schedule } from "./overlap.js";
import type { Usual } from "./stall.js";

/** A pair, with the time that the slower of the two needs after its reply. */
export interface TimedPair extends Pair {
  lingerMs: number;
  pollMs: number;
}

export function pairOf(stop: Stop, other: Pick<Stop, "step" | "lingerMs" | "pollMs">, sharesUuid: boolean): TimedPair {
  const [lingerMs, pollMs] = [Math.max(stop.lingerMs, other.lingerMs), Math.max(stop.pollMs, other.pollMs)];
  return { steps: [stop.step, other.step], sharesUuid, lead: 0, lingerMs, pollMs };
}

function bySide<T>(side: Side, own: T, other: T): [T, T] {
  return side === 0 ? [own, other] : [other, own];
}

/** The spot once the pair's groundwork has been sent. What that did is no effect of the pair's. */
async function afterGroundwork(spot: Spot, { groundwork = [] }: TimedPair): Promise<Spot> {
  if (groundwork.length === 0) return spot;
  // Should a step fail this once, the next names nothing and is refused, where a missing value would end the run.
  const caller = spot.caller.fork(Object.fromEntries(capturedBy(groundwork).map((name) => [name, ""])));
  await Round.play(spot, async (round) => {
    for (const step of groundwork) await round.sendKeeping(step, caller);
  });
  return { ...spot, caller, checkpoint: await Checkpoint.take(spot.session.world) };
}

/** A round in which the pair's lead has been sent. */
interface Lead {
  spot: Spot;
  round: Round;
  /** The `${{ uuid }}` of each side. */
  uuids: [string, string];
  read(): Promise<Reading>;
}

async function afterLead<T>(from: Spot, pair: TimedPair, use: (lead: Lead) => Promise<T>): Promise<T> {
  const spot = await afterGroundwork({ ...from, lingerMs: pair.lingerMs }, pair);
  return Round.play(spot, async (round) => {
    for (let count = 0; count < pair.lead; count++) await round.sendOther(pair.steps[0]);
    const uuid = randomUUID();
    const read = async (): Promise<Reading> => {
      if (pair.pollMs > 0) await sleep(pair.pollMs, undefined, { signal: spot.session.signal });
      await round.awaitJobs();
      return round.read();
    };
    return use({ spot, round, uuids: [uuid, pair.sharesUuid ? uuid : randomUUID()], read });
  });
}

export function runInTurn(from: Spot, pair: TimedPair, first: Side): Promise<SerialRun> {
  return afterLead(from, pair, async ({ spot, round, uuids, read }) => {
    const none = pair.lead > 0 ? await read() : { effects: [], now: Date.now() };
    const one = await round.sendOther(pair.steps[first], spot.caller, uuids[first]);
    const alone = { ...(await read()), exchanges: bySide(first, one.exchange, undefined) };
    const two = await round.sendOther(pair.steps[otherThan(first)], spot.caller, uuids[otherThan(first)]);
    const both = { ...(await read()), exchanges: bySide(first, one.exchange, two.exchange) };
    const outcomes: SerialRun["outcomes"] = [{ ...none, exchanges: [undefined, undefined] }, alone, both];
    return { first, outcomes, calls: bySide(first, one.calls, two.calls) };
  });
}

function usualOf({ runs }: Oracle, side: Side): Usual {
  const sends = runs.map(({ calls, outcomes: [, , both] }) => ({
    calls: calls[side],
    ms: both.exchanges[side]?.answer.ms ?? 0,
  }));
  return {
    gapMs: Math.max(...sends.map(({ calls, ms }) => longestGap(calls, ms))),
    ms: Math.max(...sends.map(({ ms }) => ms)),
    calls: Math.max(...sends.map(({ calls }) => calls.length)),
  };
}

function scheduleOf({ session, caller }: Spot, pair: TimedPair, oracle: Oracle, hold: Hold, uuids: string[]): Schedule {
  const sending = (side: Side) => (): Promise<ExchangeEvent> =>
    sendBare(caller, allowingForHold(pair.steps[side], session.config), uuids[side]);
  const other = otherThan(hold.side);
  return { hold, sends: [sending(hold.side), sending(other)], usual: usualOf(oracle, other), lingerMs: pair.lingerMs };
}

/** How long effects get to come right, and what is right. */
export interface Settling {
  ms: number;
  isWell(run: Interleaving): boolean;
}

export const GIVEN_UP = "the service gives up on a call that is held for so long";

/** Gives the run, or why there is none. */
export function runAtOnce(
  from: Spot,
  pair: TimedPair,
  oracle: Oracle,
  hold: Hold,
  settling: Settling,
): Promise<Interleaving | string> {
  const { session } = from;
  return afterLead(from, pair, async ({ spot, round, uuids, read }) => {
    const { watch } = round;
    const result = await overlap(watch, scheduleOf(spot, pair, oracle, hold, uuids));
    session.journal.take();
    const [held, other] = result?.exchanges ?? [];
    if (!result || !held || !other) return "the request does not always make this call";
    if (result.wasGivenUp && !session.crashed) return GIVEN_UP;
    const { heldFrom, heldUntil, progress } = result;
    const exchanges = bySide(hold.side, held, other);
    const usualCalls = (side: Side): SeenCall[] => oracle.runs.find(({ first }) => first === side)?.calls[side] ?? [];
    const course = sortCalls(
      watch.calls(0).filter(({ worker }) => !worker),
      watch.raw,
      {
        held: hold.side,
        heldFrom,
        heldUntil,
        repliedAt: [exchanges[0].endedAt, exchanges[1].endedAt],
        usual: [usualCalls(0), usualCalls(1)],
      },
    );
    const isStuck =
      session.crashed || exchanges.some(({ answer }) => answer.status === null && answer.why === "timeout");
    const reading = isStuck ? { effects: [], now: Date.now() } : await read();
    let run: Interleaving = { hold, exchanges, progress, heldMs: heldUntil - heldFrom, log: [], ...course, ...reading };
    const hasSettled = async (): Promise<boolean> => {
      run = { ...run, ...(await round.read()) };
      return settling.isWell(run);
    };
    if (!isStuck && !settling.isWell(run)) await until(hasSettled, settling.ms, session.signal);
    return { ...run, log: session.logTail(), ...(session.crashed && (await session.postMortem(spot.step.at))) };
  });
}

/** The hold, as long as it was, with no second request. */
export function holdAlone(
  from: Spot,
  pair: TimedPair,
  oracle: Oracle,
  run: Interleaving,
): Promise<Outcome | undefined> {
  return afterLead(from, pair, async ({ spot, round, uuids, read }) => {
    const { sends, ...schedule } = scheduleOf(spot, pair, oracle, run.hold, uuids);
    const result = await overlap(round.watch, { ...schedule, sends: [sends[0]], leastMs: run.heldMs });
    if (!result || result.wasGivenUp || spot.session.crashed) return undefined;
    return { ...(await read()), exchanges: bySide(run.hold.side, result.exchanges[0], undefined) };
  });
}

/** Sends the request up to `most` times. Gives how many went through, and the send that was refused or led elsewhere. */
export function runToLimit(
  spot: Spot,
  step: RequestStep,
  most: number,
): Promise<{ count: number; refusal: Send } | undefined> {
  const wayOf = (answer: Answer): string => (answer.status && answer.status >= 300 ? destinationOf(answer) : "");
  return Round.play(spot, async (round) => {
    let first: Answer | undefined;
    for (let count = 0; count < most; count++) {
      const send = await round.sendOther(step);
      const { answer } = send.exchange;
      first ??= answer;
      if (standingOf(answer, first) !== "success" || wayOf(answer) !== wayOf(first)) return { count, refusal: send };
    }
    return undefined;
  });
}
