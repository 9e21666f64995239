/** More rows or calls than are listed one by one, against their count and what they have in common. */
import type { CallEffect, RowEffect, RowSummary } from "../model/effect.js";
import type { JsonObject } from "../util/json.js";
import { plural } from "../util/text.js";
import type { Candidates, Outcome } from "./compare.js";
import { type Fitting, fit, fitNamed, fitUnnamed, joined } from "./fit.js";
import type { Fit, Misfit } from "./fit-value.js";
import { countOf, placeOfCall } from "./places.js";

/** One difference for each part, however many rows or calls have it. */
function once({ differences, additions }: Fit): Fit {
  const first = (misfits: Misfit[]): Misfit[] => [
    ...new Map(misfits.toReversed().map((misfit) => [misfit.part, misfit])).values(),
  ];
  return { differences: first(differences), additions: first(additions) };
}

function compareCount(wanted: number, { own, spare }: Candidates, noun: string): Fit | undefined {
  const count = countOf(own);
  if (wanted >= count && wanted <= count + countOf(spare)) return undefined;
  return {
    differences: [{ wanted: plural(wanted, noun), got: count > 0 ? plural(count, noun) : undefined }],
    additions: [],
  };
}

export function compareSummary(
  { count, columns, each = {} }: RowSummary,
  rows: Candidates<RowEffect>,
  fitting: Fitting,
): Fit {
  const miscount = compareCount(count, rows, "row");
  if (miscount) return miscount;
  const isSet = (name: string, { kind, before, row, table }: RowEffect): boolean =>
    kind === "changed"
      ? Object.hasOwn(before, name)
      : (row[name] ?? table.columns.find((column) => column.name === name)?.default ?? null) !== null;
  const unset = (columns ?? [])
    .filter((name) => ![...rows.own, ...rows.spare].some((row) => isSet(name, row)))
    .map((part) => ({ part, wanted: "(set)", got: "(not set in any row)" }));
  const others = columns ? rows.own.map((row) => fitUnnamed(row, columns, fitting)) : [];
  return once(
    joined([{ differences: unset, additions: [] }, ...rows.own.map((row) => fitNamed(each, row, fitting)), ...others]),
  );
}

/** Whether a pattern stands for all calls to its place. */
export function isCounted(pattern: JsonObject): boolean {
  return pattern.count !== undefined;
}

export function compareCounted(subject: JsonObject, { own, spare }: Candidates<CallEffect>, fitting: Fitting): Outcome {
  const { count, ...pattern } = subject;
  const there = (calls: CallEffect[]): CallEffect[] =>
    calls.filter(({ call }) => placeOfCall(call) === placeOfCall(pattern));
  const miscount = compareCount(Number(count), { own: there(own), spare: there(spare) }, "call");
  // What differs from call to call is not pinned, so it would look new.
  const { differences } =
    miscount ?? once(joined(there(own).map((call) => fit(pattern, call, { ...fitting, against: "expect" }))));
  return { subject, differences, additions: [] };
}
