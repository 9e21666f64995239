import { outlined, outlineKey, pairByOutline } from "../criteria/query-pins.js";
import type { StepResult } from "../model/history.js";
import type { OutlinedQuery } from "../model/query.js";
import { lineOf } from "../steps/request/query-lines.js";

function plannedIn({ queries }: StepResult): OutlinedQuery[] {
  return queries.filter(({ verdict }) => verdict !== "unknown").map(outlined);
}

/**
 * What `record` pins: a line for each shape that the step caused in both runs. A fingerprint changes with every selected
 * column, so only scans keep theirs, and the queries that could be taken for one.
 */
export function queriesToPin(first: StepResult, second: StepResult): OutlinedQuery[] {
  const { pinOf } = pairByOutline(plannedIn(second), plannedIn(first));
  const inBoth = [...pinOf].filter(([again, pin]) => again.indexed === pin.indexed);
  const scanKeys = inBoth.filter(([{ indexed }]) => !indexed).map(([again]) => outlineKey(again));
  const order = (pin: OutlinedQuery): string => `${lineOf(pin)}\0${pin.indexed}`;
  return inBoth
    .map(([{ fingerprint, ...outline }, pin]): OutlinedQuery => {
      const isStable = fingerprint === outlined(pin).fingerprint;
      return isStable && scanKeys.includes(outlineKey(outline)) ? { ...outline, fingerprint } : outline;
    })
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}
