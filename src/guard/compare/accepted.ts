import { assignEntries, describeEntry, isCounted } from "../../criteria/accepted.js";
import type { AcceptedEntry } from "../../model/accepted.js";
import type { Loosening } from "../../policy/change.js";
import { groupBy } from "../../util/group.js";

/** The branch's entries that excuse a finding which the base's would not. A reason is for readers, and is not compared. */
export function compareAccepted(base: AcceptedEntry[] = [], branch: AcceptedEntry[] = []): Loosening[] {
  // The most that the branch excuses: each entry's broadest finding, at each of its steps.
  const excused = branch
    .flatMap((entry) => Array.from({ length: entry.steps }, () => entry))
    .map((entry, line) => ({ ...entry, line }));
  const allowed = assignEntries(excused, base);
  const added = groupBy(
    excused.filter((finding) => !allowed.has(finding)),
    describeEntry,
  );
  return [...added].map(([description, group]) => {
    const [{ rule, severity, route, dependency, atStake, failing, at }] = group;
    const steps = isCounted(rule) ? group.length : 1;
    return {
      what: `A finding was accepted${steps > 1 ? ` at ${steps} steps` : ""}: ${description}`,
      now: { rule, severity, route, dependency, atStake, ...(failing && { failing }) },
      unshown: true,
      at,
    };
  });
}
