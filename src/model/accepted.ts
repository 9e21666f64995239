/** `firedrill.accepted.yaml` after loading. */
import type { Span } from "../core/errors.js";
import type { Finding } from "./report.js";

/** What tells a finding from every other, whatever is edited round it. */
export type FindingIdentity = Pick<
  Finding,
  "rule" | "severity" | "route" | "dependency" | "atStake" | "failing" | "perRow"
>;

/** `upgrade`, `cold` and `budgets` are `verify` with that flag, and `explore` is the command or the flag. */
export type RunKind = "verify" | "record" | "audit" | "explore" | "upgrade" | "cold" | "budgets";

export interface AcceptedEntry extends FindingIdentity {
  /** For a rule that is counted: at how many steps of the drills it may fire. */
  steps: number;
  /** The kind of run that shows it, and so the only one that can tell that it is gone. */
  seenIn: RunKind;
  reason: string;
  at: Span;
}
