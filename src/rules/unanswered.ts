import type { RuleId } from "../core/rules.js";
import type { Charge } from "./rule.js";

/** The rules that a stub's 404 can trip in a service that is sound. */
const SYMPTOMS: RuleId[] = ["mismatch", "effects-changed", "crash", "contract"];

/** The calls that a stub had left unanswered by the time that the charge was clear. */
export function unansweredBefore({ rule, seen, at }: Charge): string[] {
  if (!seen?.unanswered || !SYMPTOMS.includes(rule)) return [];
  const steps = seen.kind === "scenario" && rule !== "crash" ? seen.steps : [];
  const next = steps.find((_, index) => steps[index - 1]?.step.at === at);
  return seen.unanswered.filter(({ time }) => !next || time < next.exchange.time).map(({ message }) => message);
}
