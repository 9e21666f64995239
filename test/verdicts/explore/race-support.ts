import { judgeRace } from "../../../src/explore/race/judge.js";
import { Oracle } from "../../../src/explore/race/oracle.js";
import type { RequestStep } from "../../../src/model/drill.js";
import type { Effect } from "../../../src/model/effect.js";
import type { SeenCall } from "../../../src/model/explore.js";
import type { Interleaving, Outcome, SerialRun, Side } from "../../../src/model/race.js";
import type { Answer } from "../../../src/util/http.js";
import { answer, exchange, NOW, request } from "../support.js";

/** The effects, with the answer of each side that was sent. A number is a status. */
export type Ending = [effects: Effect[], zero?: Answer | number, one?: Answer | number];

export function outcome([effects, ...answers]: Ending): Outcome {
  const sent = (got?: Answer | number) =>
    got === undefined ? got : exchange("POST /book", typeof got === "number" ? answer(got) : got);
  return { effects, now: NOW, exchanges: [sent(answers[0]), sent(answers[1])] };
}

export function inTurn(first: Side, alone: Effect[], both: Ending, calls: SeenCall[][] = [[], []]): SerialRun {
  const byItself: Ending = first === 0 ? [alone, both[1]] : [alone, undefined, both[2]];
  return { first, outcomes: [outcome([[]]), outcome(byItself), outcome(both)], calls };
}

/** With one step, the request races with itself. */
export function oracleOf(
  runs: SerialRun[],
  [a, b = a]: RequestStep[] = [request("POST /book")],
  unsteady?: string[],
): Oracle {
  return new Oracle({ steps: [a, b], sharesUuid: false, lead: 0 }, runs, unsteady);
}

/** Side 0 is held. */
export function atOnce(ending: Ending, more: Partial<Interleaving> = {}): Interleaving {
  const hold = { side: 0, dependency: "db", call: "COMMIT", nth: 1 };
  return {
    ...outcome(ending),
    hold,
    calls: [],
    heldBetween: [0, 0],
    heldMs: 1,
    progress: "answered",
    log: [],
    ...more,
  };
}

/** `passes`, or `mild effects: db.seats`. */
export function raced(oracle: Oracle, ending: Ending, more?: Partial<Interleaving>): string {
  const found = judgeRace(atOnce(ending, more), oracle);
  return found ? `${found.isMild ? "mild " : ""}${found.kind}: ${found.atStake.join(", ")}` : "passes";
}
