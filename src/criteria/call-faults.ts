/** Calls that are failed one at a time, and the words for that. */
import type { CallFailure } from "../model/call.js";
import type { CallFault, CallName, SeenCall } from "../model/explore.js";
import type { Path } from "../model/task.js";

const WHAT_HAPPENS: Record<CallFailure, string> = {
  error: "gets an error",
  cut: "is cut off",
  lost: "is carried out and its answer is lost",
  hang: "hangs",
};

export const CALL_FAILURES = ["error", "cut", "lost", "hang"] as const satisfies CallFailure[];

/** A client sends a script whole once, and then by its hash. */
const asWholeScript = (call: string): string => call.replace(/^(eval)sha/i, "$1");

/** The same for the calls that `nth` counts together. */
export function familyOf({ dependency, call, worker }: Omit<CallName, "nth">): string {
  return `${worker ? "worker" : "service"} ${dependency} ${asWholeScript(call.toLowerCase())}`;
}

export function isSameCall(a: CallName, b: CallName): boolean {
  return familyOf(a) === familyOf(b) && a.nth === b.nth;
}

/** `INSERT INTO ledger`, or `INSERT INTO ledger #2`. */
export function describeCall({ call, nth }: CallName): string {
  return nth > 1 ? `${call} #${nth}` : call;
}

/** `COMMIT on db is cut off`. */
export function describeCallFault(fault: CallFault): string {
  const maker = fault.worker ? ` in worker "${fault.worker}"` : "";
  return `${describeCall(fault)} on ${fault.dependency}${maker} ${WHAT_HAPPENS[fault.way]}${fault.retries ? " each time" : ""}`;
}

/**
 * The failed call as an accepted lost write names it. Reads come and go with most edits, so they share one name. `usual`
 * are the request's calls with no fault on.
 */
export function culpritOf(fault: CallName, usual: SeenCall[]): string {
  const { call, isWrite } = usual.find((one) => isSameCall(one, fault)) ?? { ...fault, isWrite: true };
  // A `SELECT` from no table calls a function, which may write.
  return isWrite || /\b(COMMIT|END)\b|^SELECT$/.test(call) ? asWholeScript(call) : "a read";
}

/** How many of the calls have that one's name. */
export function countNamesakes(calls: CallName[], name: CallName): number {
  return calls.filter((call) => isSameCall({ ...call, nth: name.nth }, name)).length;
}

/** Whether the path is that of a `fail` or a `together` step, which asks for one trial of its last request. */
export function isReplay({ only, onlyRace }: Path): boolean {
  return !!(only || onlyRace);
}
