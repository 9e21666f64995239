import { describeAnswer, passes } from "../model/exchange.js";
import type { Attempt } from "../model/observation.js";

/** Why a request of `before` or `traffic` did not succeed, if it did not. */
export function shortfall({ step, exchange: { answer }, differences }: Attempt): string | undefined {
  if (step.expect?.status === undefined && !passes(answer)) return `got ${describeAnswer(answer)}`;
  const [first] = differences;
  return first && `got ${first.where} ${first.got ?? "missing"}, not ${first.wanted}`;
}
