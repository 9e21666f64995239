/** Which findings an accepted entry covers. A run, the guard and `accept` all ask this. */
import type { RuleId } from "../core/rules.js";
import type { AcceptedEntry, FindingIdentity, RunKind } from "../model/accepted.js";
import { unique } from "../util/group.js";
import { given } from "../util/objects.js";
import { plural } from "../util/text.js";

/** Two steps on one route can differ in the same way for two reasons, so an entry covers only as many as it names. */
const COUNTED: readonly RuleId[] = ["mismatch", "effects-changed", "order-dependent", "flaky"];

const USUAL_RUNS: Partial<Record<RuleId, RunKind>> = {
  "lost-write": "explore",
  "partial-write": "explore",
  "duplicate-effect": "explore",
  "fails-open": "explore",
  "no-deadline": "explore",
  race: "explore",
  "owner-unchecked": "explore",
  "forgery-accepted": "explore",
  "stray-write": "explore",
  "no-drain": "explore",
  "migration-fails": "upgrade",
  "migration-blocks": "upgrade",
  "migration-drift": "upgrade",
  "old-code-breaks": "upgrade",
  flaky: "record",
  "ready-pooled": "audit",
  "ready-overcautious": "audit",
  "probe-host-refused": "audit",
  "connection-leak": "audit",
  "cold-slow": "cold",
  "probe-does-work": "cold",
  "order-dependent": "cold",
  "budget-not-enforced": "budgets",
};

export function isCounted(rule: RuleId): boolean {
  return COUNTED.includes(rule);
}

/** The kind of run that shows the rule, for an entry that names none. */
export function usualRunOf(rule: RuleId): RunKind {
  return USUAL_RUNS[rule] ?? "verify";
}

/** `N+1 on db: SELECT in posts`, for `N+1 on db: SELECT FROM users in posts`. Any other call keeps its name. */
const withoutTable = (stake: string): string => stake.replace(/^(N\+1 on [^:]+: SELECT) FROM .*?(?= in |$)/, "$1");

/** What is written down to accept the finding. An N+1 goes by the number of its queries, so that one may be rewritten. */
export function entryFor({
  rule,
  severity,
  route,
  dependency,
  atStake = [],
  failing,
  perRow,
}: FindingIdentity): FindingIdentity {
  const stakes = unique(perRow ? atStake.map(withoutTable) : atStake).sort();
  return given({ rule, severity, route, dependency, atStake: stakes, failing, perRow });
}

/** What the finding has that the entry does not allow, in words. */
export function excessOf(entry: FindingIdentity, { atStake = [], failing, perRow }: FindingIdentity): string[] {
  const isAllowed = (stake: string): boolean =>
    [stake, withoutTable(stake)].some((one) => entry.atStake?.includes(one));
  const calls = entry.failing ? (failing?.filter((call) => !entry.failing?.includes(call)) ?? ["any call"]) : [];
  const hasMorePerRow = (perRow ?? Infinity) > (entry.perRow ?? Infinity);
  return [
    ...atStake.filter((stake) => !isAllowed(stake)),
    ...calls.map((call) => `a failure of ${call}`),
    ...(hasMorePerRow ? ["more calls for each row"] : []),
  ];
}

/** Only `failing` and `perRow` are limits that an entry may leave out. Without another key, it covers only a finding that has none. */
export function covers(entry: FindingIdentity, finding: FindingIdentity): boolean {
  return (
    finding.rule !== "weakened" &&
    entry.rule === finding.rule &&
    entry.route === finding.route &&
    entry.dependency === finding.dependency &&
    (entry.severity === "error" || finding.severity === "warning") &&
    (!!finding.atStake?.length || !entry.atStake?.length) &&
    excessOf(entry, finding).length === 0
  );
}

/** Whether the finding is the one that the entry was written for, with more to it. */
export function outgrows(finding: FindingIdentity, entry: FindingIdentity): boolean {
  return !covers(entry, finding) && covers({ ...entryFor(finding), failing: undefined, perRow: undefined }, entry);
}

export type Placed = FindingIdentity & { file?: string; line?: number };

/** One step gives the same finding again in a replay of the base's drill, or alone under `--cold`. */
export function countSteps(findings: Placed[]): number {
  return new Set(findings.map(({ file, line }) => JSON.stringify([file, line]))).size;
}

function breadthOf({ atStake = [], severity }: FindingIdentity): number {
  return 2 * atStake.length + Number(severity === "error");
}

const limitOf = ({ failing, perRow }: FindingIdentity): number => failing?.length ?? perRow ?? Number.MAX_SAFE_INTEGER;

const narrowestFirst = (a: FindingIdentity, b: FindingIdentity): number =>
  breadthOf(a) - breadthOf(b) || limitOf(a) - limitOf(b);

/** Gives each finding the narrowest entry that has room for it. The broadest choose first, since fewest entries cover them. */
export function assignEntries<Found extends Placed>(
  findings: Found[],
  entries: AcceptedEntry[],
): Map<Found, AcceptedEntry> {
  const assigned = new Map<Found, AcceptedEntry>();
  const seats = entries.toSorted(narrowestFirst).map((entry) => ({ entry, taken: [] as Found[] }));
  for (const finding of findings.toSorted((a, b) => narrowestFirst(b, a))) {
    const seat = seats.find(
      ({ entry, taken }) =>
        covers(entry, finding) && (!isCounted(entry.rule) || countSteps([...taken, finding]) <= entry.steps),
    );
    seat?.taken.push(finding);
    if (seat) assigned.set(finding, seat.entry);
  }
  return assigned;
}

/** `lost-write on POST /orders with db: db.ledger`. */
export function describeEntry({
  rule,
  severity,
  route,
  dependency,
  atStake = [],
  failing,
  perRow,
}: FindingIdentity): string {
  const words = [
    rule,
    severity === "warning" && "(warning)",
    route && `on ${route}`,
    dependency && `with ${dependency}`,
    failing && `when ${failing.join(" or ")} fails`,
    perRow && `at ${plural(perRow, "call")} a row`,
  ];
  return [words.filter(Boolean).join(" "), atStake.join("; ")].filter(Boolean).join(": ");
}
