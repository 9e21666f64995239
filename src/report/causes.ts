import type { RuleId } from "../core/rules.js";
import type { Finding, Report } from "../model/report.js";
import { groupBy, unique } from "../util/group.js";
import { placeOf } from "./describe.js";

/** Findings that one fix will clear. Formats for people show these; formats for programs keep every finding. */
export interface Cause {
  /** The finding that speaks for the rest. Where their rule has named their `cause`, it has the evidence of all. */
  finding: Finding;
  /** Every fault under which it was seen. */
  faults: string[];
  /** The other `file:line` at which it was seen. */
  elsewhere: string[];
  /** The mismatches that follow from it. */
  symptoms: Finding[];
  /** Every finding that it stands for. */
  all: Finding[];
}

/** These judge one response, query or edit. Two of them are one cause only when they say the same. */
const JUDGED_SINGLY: readonly RuleId[] = [
  "mismatch",
  "effects-changed",
  "flaky",
  "contract",
  "weakened",
  "unindexed-query",
  "secret-leak",
  "data-leak",
];

/** A scenario in which one of these fires goes on to miss its own expectations. */
const EXPLAINS_MISMATCH: readonly RuleId[] = ["ready-lies", "ready-unnamed", "crash"];

/** These come one for each cause already. */
const JUDGED_BY_STAKES: readonly RuleId[] = ["lost-write", "partial-write", "duplicate-effect", "fails-open"];

function causeKey({ rule, severity, dependency, message, diff, route, atStake, replay }: Finding): string {
  const singly = dependency === undefined || JUDGED_SINGLY.includes(rule);
  const stakes = JUDGED_BY_STAKES.includes(rule) && [route, atStake];
  // Only the finding that speaks for a cause is shown, and a replay must not be lost with the others.
  return JSON.stringify([rule, severity, dependency, singly && [message, diff], stakes, replay !== undefined]);
}

/** Their messages quote the request or a value, so one defect is worded anew for each id that shows it. */
const JUDGED_BY_ROUTE: readonly RuleId[] = [
  "mismatch",
  "effects-changed",
  "flaky",
  "contract",
  "secret-leak",
  "data-leak",
  "added-field",
  "opaque-error",
  "unindexed-query",
];

/** What causes that are worded differently have in common, if they are one. */
function widerKey(finding: Finding): string {
  const { rule, severity, dependency, cause, route, atStake, diff, replay } = finding;
  if (cause !== undefined) return JSON.stringify([rule, severity, dependency, cause]);
  if (!JUDGED_BY_ROUTE.includes(rule) || !route || !atStake || replay) return causeKey(finding);
  return JSON.stringify([rule, severity, dependency, route, atStake, diff]);
}

/** Each query that lacks the index is shown, and each index that would serve. */
function withEvidenceOf(finding: Finding, own: Finding[]): Finding {
  if (finding.cause === undefined) return finding;
  const detail = unique(own.flatMap((each) => each.detail ?? []));
  const others = unique(own.map(({ next }) => next)).filter((next) => next !== finding.next);
  return { ...finding, detail: [...detail, ...others] };
}

/** The errors, then the warnings, each in the order in which they were found. */
export function causesOf({ findings }: Pick<Report, "findings">): Cause[] {
  // Only an error explains a mismatch: folded into a warning, a failure would look like advice.
  const explanations = groupBy(
    findings.filter(
      ({ rule, severity, scenario }) => scenario && severity === "error" && EXPLAINS_MISMATCH.includes(rule),
    ),
    ({ scenario }) => scenario ?? "",
  );
  const causeOf = (finding: Finding): Finding =>
    (finding.rule === "mismatch" && !finding.replay && explanations.get(finding.scenario ?? "")?.[0]) || finding;

  const alike = [...groupBy(findings, (finding) => causeKey(causeOf(finding))).values()];
  const causes = [...groupBy(alike, ([first]) => widerKey(causeOf(first))).values()].map(([first, ...rest]): Cause => {
    const group = [...first, ...rest.flat()];
    const own = group.filter((finding) => causeOf(finding) === finding);
    const symptoms = group.filter((finding) => causeOf(finding) !== finding);
    // One with a symptom sits in a drill that someone wrote, which says more than the generated floor.
    const finding = causeOf(symptoms[0] ?? first[0]);
    return {
      finding: withEvidenceOf(finding, own),
      faults: unique(own.flatMap(({ fault }) => fault ?? [])),
      elsewhere: unique([...own, ...symptoms].flatMap((each) => placeOf(each) ?? [])).filter(
        (place) => place !== placeOf(finding),
      ),
      symptoms,
      all: group,
    };
  });
  return causes.toSorted((a, b) => Number(a.finding.severity !== "error") - Number(b.finding.severity !== "error"));
}

/** The cause's own diff, or else that of its first symptom. */
export function diffOf({ finding, symptoms }: Cause): string[] {
  return [finding, ...symptoms].find(({ diff }) => diff?.length)?.diff ?? [];
}

/** `db down, hang`, or nothing when no fault was on. */
export function faultsOf({ finding, faults }: Cause): string | undefined {
  if (faults.length === 0) return undefined;
  return [finding.dependency, faults.join(", ")].filter(Boolean).join(" ");
}
