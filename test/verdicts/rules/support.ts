import type { RequestStep } from "../../../src/model/drill.js";
import type { ExploreObservation } from "../../../src/model/explore.js";
import type { Observation } from "../../../src/model/history.js";
import type { Finding } from "../../../src/model/report.js";
import { notesOn } from "../../../src/rules/notes.js";
import type { Evidence } from "../../../src/rules/rule.js";
import { evidence, findings, TASK_AT, trace } from "../../rules/support.js";
import { request, run, SHOP } from "../support.js";

type Seen = Observation | Observation[];

/** A request that was explored, and in which nothing was found but `more`. `only` narrows its path. */
export function explored(
  line: string | RequestStep,
  more: Partial<ExploreObservation> = {},
  only = {},
): ExploreObservation {
  const step = typeof line === "string" ? request(line) : line;
  const id = JSON.stringify(step);
  return {
    kind: "explore",
    task: { kind: "explore", id, name: id, at: TASK_AT, path: { steps: [{ step }], ...only }, position: 0, step },
    ...trace(),
    ...{
      clean: run(),
      trials: [],
      others: [],
      hasSuspect: false,
      groundwork: [],
      unsteady: [],
      gaps: [],
      isAstray: false,
    },
    ...more,
  };
}

/** A trial of that kind that passed, and one for each proof. */
export const proving = (kind: string, ...proofs: object[]): Partial<ExploreObservation> => ({
  others: [
    { kind, verdict: { kind: "passed" } },
    ...proofs.map((proof) => ({ kind, verdict: { kind: "finding" }, proof })),
  ],
});

export const found = (seen: Seen, more: Partial<Evidence> = {}): Finding[] => findings(seen, { config: SHOP, ...more });

/** `error race: db.seats`. An accepted entry goes by these words. */
export const staked = (seen: Seen): string[] =>
  found(seen).map(({ severity, rule, atStake = [] }) => `${severity} ${rule}: ${atStake.join("; ")}`);

export const noted = (seen: Seen, more: Partial<Evidence> = {}): string[] =>
  notesOn(evidence(seen, { config: SHOP, ...more })).map(({ message }) => message);
