/** Two requests' calls side by side, and how they ended beside how they may. */
import type { Redactor } from "../core/redactor.js";
import { describeCall } from "../criteria/call-faults.js";
import { routeOf } from "../effects/places.js";
import { isSelfPair, otherThan } from "../explore/race/oracle.js";
import type { Interleaving, RaceProof, SerialRun, Side } from "../model/race.js";
import { describeAnswer } from "../util/http.js";
import { shorten } from "../util/text.js";
import { showExchange } from "./show.js";

/** In characters. */
const COLUMN = 44;

/** Of the calls before the hold, during it and after it, this many each are shown. */
const CALLS_SHOWN = 6;

type Row = [mark: string, held: string, other: string];

function rowsOf({ calls, heldBetween: [from, until], hold, progress }: Interleaving): Row[] {
  const rowOf = (call: Interleaving["calls"][number], index: number): Row => {
    const waited = progress === "lock" && index === until - 1 && call.side !== hold.side ? " (waits)" : "";
    const text = `${call.dependency}: ${describeCall(call)}${waited}${call.outcome?.kind === "error" ? ` (error ${call.outcome.code})` : ""}`;
    return call.side === hold.side ? [index === until ? "✗" : " ", text, ""] : [" ", "", text];
  };
  const rows = calls.map(rowOf);
  const more = (count: number): Row[] => (count > 0 ? [[" ", `… ${count} more`, ""]] : []);
  const lastOf = (part: Row[]): Row[] => [...more(part.length - CALLS_SHOWN), ...part.slice(-CALLS_SHOWN)];
  const after = rows.slice(until);
  return [
    ...lastOf(rows.slice(0, from)),
    [" ", "(held)", ["service", "unread"].includes(progress) && from === until ? "(waits in the service)" : ""],
    ...lastOf(rows.slice(from, until)),
    ...after.slice(0, CALLS_SHOWN),
    ...more(after.length - CALLS_SHOWN),
  ];
}

export function showRace({ pair, run, serial }: RaceProof, redactor: Redactor): string[] {
  const sides = [run.hold.side, otherThan(run.hold.side)] as const;
  const letter = (side: Side): string => (side === run.hold.side ? "A" : "B");
  const [a = "", b = ""] = sides.map((side) => `${letter(side)}: ${routeOf(pair.steps[side])}`);
  const rows: Row[] = [[" ", a, b], ...rowsOf(run)];
  const width = Math.min(COLUMN, Math.max(...rows.map(([, held]) => held.length)));
  const inTurn = ({ first, outcomes: [, , { exchanges }] }: SerialRun): string => {
    const told = [first, otherThan(first)].map((side) => {
      const answer = exchanges[side]?.answer;
      return `${isSelfPair(pair) ? "" : `${letter(side)} `}${answer && describeAnswer(answer)}`;
    });
    return told.join(", then ");
  };
  return [
    ...rows.map(([mark, held, other]) => `${mark} ${shorten(held, width).padEnd(width)} │ ${other}`.trimEnd()),
    ...sides.map((side) => `${letter(side)}: ${showExchange(run.exchanges[side], redactor)}`),
    `One after the other: ${serial.map(inTurn).join("; or ")}`,
  ];
}
