/** Whether a request makes more calls the more rows there are. */
import { outlined } from "../criteria/query-pins.js";
import type { SeenCall } from "../model/explore.js";
import type { GrowthProof } from "../model/other-trial.js";
import type { QueryPin } from "../model/query.js";
import { groupBy } from "../util/group.js";
import { type FilteredTable, outlineOf } from "../util/sql/outline.js";

/** How often the write is repeated between one count and the next. */
export const STRIDE = 3;

/** A list of values has more marks as it gets longer, and is still one statement. */
function shapeOf({ dependency, call, gist }: SeenCall): string {
  return / \//.test(call) ? `${dependency}: ${call}` : gist.replace(/\$\d+/g, "?").replace(/\?(\s*,\s*\?)+/g, "?");
}

/** The calls that became more with nearly each write, twice over or until a page was full. A batch that is split does not. */
export function grownCalls(sends: SeenCall[][]): GrowthProof["calls"] {
  const all = groupBy(
    sends.flat().filter(({ isBackground }) => !isBackground),
    shapeOf,
  );
  return [...all].flatMap(([gist, [{ dependency, call }]]) => {
    const counts = sends.map((calls) => calls.filter((one) => shapeOf(one) === gist).length);
    const [few = 0, more = 0, most = 0] = counts;
    const fillsPage = few > 0 && more - few >= STRIDE && most >= more;
    const grows = fillsPage || Math.min(more - few, most - more) >= STRIDE - 1;
    return grows ? { dependency, call, gist, counts } : [];
  });
}

/** Only such a statement leaves a pin in a recording. */
export function findsRows({ call }: Pick<SeenCall, "call">): boolean {
  return /^(SELECT FROM|UPDATE|DELETE FROM) /.test(call);
}

/**
 * Whether the call is a statement that finds rows in a way that the recording has not. One that has only gained or lost a
 * condition is as it was, and so is one that cannot be read.
 */
export function isUnrecorded({ call, gist }: Pick<SeenCall, "call" | "gist">, pins: QueryPin[]): boolean {
  if (!findsRows({ call })) return false;
  const { verb, tables } = outlineOf(gist.replace(/^\S+: /, ""));
  const isAlike = ({ name, filters }: FilteredTable): boolean =>
    tables.some((table) => table.name === name && table.filters.some((column) => filters.includes(column)));
  const isRecorded = pins.map(outlined).some((pin) => pin.verb === verb && pin.tables.some(isAlike));
  return !isRecorded && tables.some(({ filters }) => filters.length > 0);
}
