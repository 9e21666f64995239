/** Which of two requests made each call. Nothing on the wire says so. */
import type { Call } from "../../model/call.js";
import type { SeenCall } from "../../model/explore.js";
import type { Interleaving, Side } from "../../model/race.js";
import { otherThan } from "./oracle.js";

export interface Timeline {
  held: Side;
  /** When the other request was sent, and when the hold ended. */
  heldFrom: number;
  heldUntil: number;
  repliedAt: [number, number];
  /** What each request calls when it comes first. */
  usual: [SeenCall[], SeenCall[]];
}

/**
 * The `afterReplyMs` of `seen` count from 0. Until the hold ends the times tell for sure. After that a transaction does,
 * or that one request has been answered or waits for a call. Failing all that, it goes by who usually makes such a call.
 */
export function sortCalls(
  seen: SeenCall[],
  raw: Call[],
  timeline: Timeline,
): Pick<Interleaving, "calls" | "heldBetween"> {
  const { held, heldFrom, heldUntil, repliedAt, usual } = timeline;
  const other = otherThan(held);
  const placed: (Interleaving["calls"][number] & { time: number; transaction?: string; isHeld: boolean })[] = [];
  const countOf = (calls: SeenCall[], { gist }: SeenCall): number => calls.filter((call) => call.gist === gist).length;
  const madeBy = (side: Side): typeof placed => placed.filter((call) => call.side === side);
  const sideOf = (call: SeenCall, time: number, transaction: string | undefined): Side => {
    if (time < heldUntil) return time < heldFrom ? held : other;
    const sibling = transaction && placed.find((earlier) => earlier.transaction === transaction);
    if (sibling) return sibling.side;
    const isFree = (side: Side): boolean =>
      time < repliedAt[side] && madeBy(side).every((earlier) => earlier.time + earlier.tookMs <= time);
    if (isFree(held) !== isFree(other)) return isFree(held) ? held : other;
    return countOf(madeBy(held), call) < countOf(usual[held], call) ? held : other;
  };
  for (const [index, call] of seen.entries()) {
    const { dependency, transaction: id, intervention } = raw[index] ?? {};
    const [time, transaction] = [call.afterReplyMs, id && `${dependency} ${id}`];
    const side = sideOf(call, time, transaction);
    const nth = madeBy(side).filter((one) => one.dependency === call.dependency && one.call === call.call).length + 1;
    const afterReplyMs = time - repliedAt[side];
    placed.push({ ...call, side, nth, afterReplyMs, time, transaction, isHeld: intervention === "hold" });
  }
  const wentAt = ({ isHeld, time }: (typeof placed)[number]): number => (isHeld ? heldUntil : time);
  const calls = placed.toSorted((a, b) => wentAt(a) - wentAt(b));
  const goneBy = (time: number): number => calls.filter((call) => wentAt(call) < time).length;
  return { calls, heldBetween: [goneBy(heldFrom), goneBy(heldUntil)] };
}

/** The longest that the request goes without a call, up to its reply. */
export function longestGap(calls: SeenCall[], answerMs: number): number {
  const awaited = calls.filter(({ afterReplyMs }) => afterReplyMs < 0);
  const ends = [-answerMs, ...awaited.map(({ afterReplyMs, tookMs }) => afterReplyMs + tookMs)];
  return Math.max(0, ...ends.map((end, index) => (awaited[index]?.afterReplyMs ?? 0) - end));
}
