import { howItMissedLimit } from "../criteria/budget.js";
import type { BudgetObservation } from "../model/history.js";
import { describeDuration } from "../util/duration.js";
import { describeRequest } from "../util/http.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { showDifferences } from "./show.js";
import { stakes } from "./stakes.js";

/** Three times the slowest sample, rounded up to one figure: a few samples seldom include the worst. */
export function suggestedLimit(slowestMs: number): number {
  const limit = Math.max(100, 3 * slowestMs);
  const unit = 10 ** Math.floor(Math.log10(limit));
  return Math.ceil(limit / unit) * unit;
}

function rangeCharge({ samplesMs, task: { budget, at } }: BudgetObservation): Charge[] {
  const [fastest, slowest] = [Math.min(...samplesMs), Math.max(...samplesMs)];
  if (budget.limit >= 2 * slowest) return [];
  const mild = budget.limit >= slowest;
  const range = `${describeDuration(fastest)} to ${describeDuration(slowest)}`;
  const message = `"${budget.name}" takes ${range}, and its limit of ${describeDuration(budget.limit)} is ${mild ? "under twice" : "below"} the slowest.`;
  return [
    {
      rule: "budget-inside-range",
      message,
      mild,
      at,
      ...stakes(budget, [`a limit of ${describeDuration(budget.limit)}`]),
      next: `Raise the limit to ${describeDuration(suggestedLimit(slowest))}, or give the slow part a budget of its own.`,
    },
  ];
}

function boundaryCharge({ forced, task: { name, at, budget } }: BudgetObservation, { redactor }: Evidence): Charge[] {
  if ("untested" in forced) {
    const next =
      "To be forced, a budget needs an `env` that sets its limit, or a `force` fault on a call that the request makes.";
    return [
      {
        rule: "budget-not-enforced",
        message: `The limit of "${name}" is untested: ${forced.untested}.`,
        mild: true,
        next,
        at,
        ...stakes(budget, ["an untested limit"]),
      },
    ];
  }
  const differences = howItMissedLimit(forced);
  if (differences.length === 0) return [];
  const message = `Forced past a limit of ${describeDuration(forced.limitMs)}, "${name}" does not fail on time as it should.`;
  const missed = stakes(
    budget,
    differences.map(({ where }) => where),
    `past a limit of ${describeDuration(budget.limit)}`,
  );
  return [{ rule: "budget-not-enforced", message, diff: showDifferences(differences, redactor), at, ...missed }];
}

/** `budget-inside-range` and `budget-not-enforced` */
export function budgets(evidence: Evidence): Charge[] {
  return observed(evidence, "budget").flatMap((seen) =>
    [...rangeCharge(seen), ...boundaryCharge(seen, evidence)].map((charge) => ({ ...charge, seen })),
  );
}

/** `budget-inside-range`, for a drill that would itself be a coin flip. */
export function tightLatencies(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) =>
    seen.steps.flatMap(({ step, bestMs, differences }): Charge[] => {
      const limit = step.expect?.maxLatency;
      if (limit === undefined || differences.length > 0 || limit >= 2 * bestMs) return [];
      const message = `${describeRequest(step)} takes ${describeDuration(bestMs)}, and its maxLatency of ${describeDuration(limit)} is under twice that.`;
      return [
        {
          rule: "budget-inside-range",
          message,
          next: `Raise maxLatency to ${describeDuration(suggestedLimit(bestMs))}.`,
          mild: true,
          seen,
          at: step.at,
          ...stakes(step, [`a maxLatency of ${describeDuration(limit)}`]),
        },
      ];
    }),
  );
}
