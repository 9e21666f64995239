import { isUselessAnswer } from "../faults/audit.js";
import type { ExchangeEvent, Observation } from "../model/history.js";
import { describeAnswer, describeRequest } from "../util/http.js";
import { inCell, underFaults, whileCell, whileFaults } from "./circumstances.js";
import { whyOpaque } from "./opaque-body.js";
import { type Charge, type Evidence, exchangesOf } from "./rule.js";
import { showExchange } from "./show.js";
import { stakes, writtenRequest } from "./stakes.js";

/** A probe's body is for `ready-unnamed` to judge, and the floor asks about readiness alone. */
function callersAnswers(seen: Observation): ExchangeEvent[] {
  if (seen.kind === "scenario") return seen.steps.map(({ exchange }) => exchange);
  if (seen.kind === "budget") return exchangesOf(seen).filter(({ probe }) => !probe);
  if (seen.kind !== "outage" || seen.task.floor) return [];
  return exchangesOf(seen).filter(({ probe, faults }) => !probe && Object.keys(faults).length > 0);
}

function judge(seen: Observation, { request, answer }: ExchangeEvent): string | undefined {
  if (answer.status === null) {
    const uselessAnswer = seen.kind === "outage" && !seen.crash && isUselessAnswer(seen.task.fault);
    // The time that it waited is left out, so that repeats of the request make one finding.
    return uselessAnswer ? `gets ${describeAnswer(answer).replace(/ in .*/, "")}` : undefined;
  }
  const why = answer.status >= 500 && request.method !== "HEAD" ? whyOpaque(answer.body) : undefined;
  return why && `answers ${answer.status} with a body that is ${why}`;
}

/** `opaque-error` */
export function opaqueErrors({ observations, redactor }: Evidence): Charge[] {
  return observations.flatMap((seen) =>
    callersAnswers(seen).flatMap((exchange): Charge[] => {
      const verdict = judge(seen, exchange);
      if (!verdict) return [];
      const { request, faults, at } = exchange;
      const place = seen.kind === "outage" ? inCell(seen, at) : { seen, at, ...underFaults(faults) };
      const when = seen.kind === "outage" ? ` ${whileCell(seen)}` : whileFaults(faults);
      const message = `${describeRequest(request)} ${verdict}${when}.`;
      const about = stakes(writtenRequest(seen, exchange), [verdict.replace(/^(gets no answer).*/s, "$1")], when);
      return [{ rule: "opaque-error", message, detail: [showExchange(exchange, redactor)], ...place, ...about }];
    }),
  );
}
