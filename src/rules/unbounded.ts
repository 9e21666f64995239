/** `unbounded-query` */

import { lostLimits } from "../criteria/lost-limit.js";
import { outlined } from "../criteria/query-pins.js";
import { describeOperation, isRead, stakeWithin } from "../explore/operation.js";
import { groupBy, unique } from "../util/group.js";
import { describeRequest } from "../util/http.js";
import { writeTable } from "../util/sql/outline-text.js";
import { shorten } from "../util/text.js";
import { type Charge, type Evidence, observed, proofsOf } from "./rule.js";
import { stakes } from "./stakes.js";

const STATEMENT_LENGTH = 300;

function growing(evidence: Evidence): Charge[] {
  const proven = proofsOf(evidence, "growth");
  return [...groupBy(proven, ({ seen }) => describeOperation(seen.task.step))].map(([route, alike]) => {
    const [{ seen, write, stride, calls }] = alike;
    const { call, dependency, counts = [] } = calls[0] ?? {};
    return {
      rule: "unbounded-query",
      message: `${route} sends ${call} to ${dependency} once for each row (N+1): ${counts.join(", then ")} times, with ${stride} more of ${describeOperation(write)} in between.`,
      next: isRead({ step: seen.task.step, clean: seen.clean })
        ? "Fetch the rows in one call, with a join, `= ANY($1)` or the ORM's eager loading."
        : "Take all the rows in one statement. If they are known to be few, run `firedrill record` and have the new recording reviewed.",
      detail: calls.map(
        (one) => `${one.counts.join(" → ")}  ${shorten(evidence.redactor.text(one.gist), STATEMENT_LENGTH)}`,
      ),
      ...stakes(
        seen.task.step,
        alike.flatMap((one) =>
          one.calls.map((each) => stakeWithin(seen.task.step, `N+1 on ${each.dependency}: ${each.call}`)),
        ),
      ),
      perRow: unique(alike.flatMap((one) => one.calls.map(({ gist }) => gist))).length,
      at: seen.task.at,
      seen,
    };
  });
}

const HOW_LOST = {
  all: ": its value lets every row through",
  1: ": the one that is left counts a single row, however many go into it",
  n: "",
};

function unlimited(evidence: Evidence): Charge[] {
  return (evidence.recording ? [] : observed(evidence, "scenario")).flatMap((seen) =>
    seen.steps.flatMap(({ step, queries }) =>
      lostLimits(step.recorded?.queries ?? [], queries).map((query): Charge => {
        const tables = outlined(query)
          .tables.filter(({ name }) => name)
          .map(writeTable)
          .join(" and ");
        return {
          rule: "unbounded-query",
          message: `${describeRequest(step)} no longer has a LIMIT on its query of ${tables}${HOW_LOST[query.limitSize ?? "n"]}.`,
          next: "Put the `LIMIT` back. If the rows are known to be few, run `firedrill record` and have the new recording reviewed.",
          detail: [query.sql],
          dependency: query.dependency,
          ...stakes(step, [`a lost limit on ${query.dependency}.${tables}`]),
          at: step.at,
          seen,
        };
      }),
    ),
  );
}

export function unboundedQueries(evidence: Evidence): Charge[] {
  return [...unlimited(evidence), ...growing(evidence)];
}
