import { EXIT, UsageError } from "../core/errors.js";
import type { OperationCoverage, Report } from "../model/report.js";
import { groupBy, unique } from "../util/group.js";

/** A report, and the name by which a message refers to it. */
export interface NamedReport {
  name: string;
  report: Report;
}

const SAME_RUN = "Pass the JSON of each shard of one run: the same commit and the same flags, but for --shard.";

/** Missing shards are counted, and only the first few are named. */
const MAX_NAMED = 10;

function refuse(message: string, next = SAME_RUN): never {
  throw new UsageError(message, { next });
}

/** Throws unless `inputs` hold each shard of one plan exactly once. */
function checkShards(inputs: NamedReport[]): void {
  const shards = inputs.map(({ name, report }) => ({
    name,
    ...(report.shard ?? refuse(`${name} is not a shard, so it cannot be merged with other reports.`)),
  }));
  const [first] = shards;
  if (!first) return;
  const names = new Map<number, string>();
  for (const { name, index, count, plan } of shards) {
    if (count !== first.count) refuse(`${name} is one of ${count} shards, but ${first.name} is one of ${first.count}.`);
    if (plan !== first.plan) refuse(`${name} and ${first.name} are shards of different plans.`);
    if (names.has(index)) refuse(`Shard ${index} of ${count} is given twice: ${names.get(index)} and ${name}.`);
    names.set(index, name);
  }
  const absent = first.count - names.size;
  if (absent === 0) return;
  const named = Array.from({ length: Math.min(first.count, names.size + MAX_NAMED) }, (_, index) => index + 1)
    .filter((index) => !names.has(index))
    .join(", ");
  refuse(
    absent === 1
      ? `Shard ${named} of ${first.count} is missing.`
      : `Shards ${named}${absent > MAX_NAMED ? " and more" : ""} of ${first.count} are missing.`,
    "See whether each shard's job ran, and whether it uploads its JSON when it fails too.",
  );
}

function distinct<T>(items: T[]): T[] {
  return [...groupBy(items, (item) => JSON.stringify(item)).values()].map(([item]) => item);
}

/** A response counts as covered if any shard reached it. */
function mergeCoverage(coverage: OperationCoverage[]): OperationCoverage[] {
  return [...groupBy(coverage, ({ operation }) => operation)].map(([operation, group]) => {
    const reached = unique(group.flatMap((each) => each.reached)).sort();
    const missed = unique(group.flatMap((each) => each.missed)).filter((status) => !reached.includes(status));
    return { operation, reached, missed };
  });
}

function combine(reports: [Report, ...Report[]]): Report {
  // As within one run, a misbehaviour that was seen is the verdict, even if something else then stopped.
  const misbehaved = reports.find(({ exitCode }) => exitCode === EXIT.misbehaved);
  const worst = misbehaved ?? reports.find(({ ok }) => !ok) ?? reports[0];
  const scenarios = reports.flatMap((report) => report.scenarios);
  if (worst.ok && scenarios.length === 0) refuse("No shard ran a scenario, so nothing was proven.");
  const otherErrors = reports.flatMap(({ error }) =>
    error && error.message !== worst.error?.message
      ? [{ message: `A shard stopped: ${error.message}`, file: error.file, line: error.line }]
      : [],
  );
  const gather = <T>(lists: (T[] | undefined)[]): T[] | undefined =>
    lists.some(Boolean) ? lists.flatMap((list) => list ?? []) : undefined;
  const coverage = gather(reports.map((report) => report.coverage));
  const known = gather(reports.map((report) => report.known));
  const digests = reports.map(({ digest }) => digest);
  return {
    version: 1,
    command: worst.command,
    ok: worst.exitCode === EXIT.proven,
    exitCode: worst.exitCode,
    complete:
      reports.every(({ shard, error }) => shard?.filtered === false && !error) &&
      scenarios.every(({ status }) => status !== "skipped"),
    error: worst.error,
    // Shards run side by side, so the time is the slowest one's.
    ms: Math.max(...reports.map(({ ms }) => ms)),
    folder: reports.find(({ folder }) => folder)?.folder ?? "",
    dependencies: distinct(reports.flatMap((report) => report.dependencies)),
    scenarios,
    findings: distinct(reports.flatMap((report) => report.findings)),
    known: known && distinct(known),
    notes: distinct([...reports.flatMap((report) => report.notes), ...otherErrors]),
    budgets: gather(reports.map((report) => report.budgets)),
    upgrade: reports.find((report) => report.upgrade)?.upgrade,
    explored: gather(reports.map((report) => report.explored)),
    coverage: coverage && mergeCoverage(coverage),
    digest: digests.find(Boolean) ?? digests.find((digest) => digest === null),
  };
}

/** The report of the whole run, from those of its shards. A single report that is no shard is returned as it is. */
export function mergeReports(inputs: NamedReport[]): Report {
  const [first, ...rest] = inputs
    .map(({ report }) => report)
    .sort((a, b) => (a.shard?.index ?? 0) - (b.shard?.index ?? 0));
  if (!first) refuse("There is no report to read.");
  if (rest.length === 0 && !first.shard) return first;
  // A shard that stopped before it had a plan cannot say which one it was. Its own error is the better message.
  if (!inputs.some(({ report }) => report.error && !report.shard)) checkShards(inputs);
  return combine([first, ...rest]);
}
