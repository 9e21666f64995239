/** `race`. The engine has left only what came again in a fresh world, and not with the hold alone. */
import { describeCall } from "../criteria/call-faults.js";
import { routeOf } from "../effects/places.js";
import { describeOperation, stakeWithin } from "../explore/operation.js";
import { isSelfPair, otherThan } from "../explore/race/oracle.js";
import type { ExploreObservation } from "../model/explore.js";
import type { RaceProof, RaceSymptom } from "../model/race.js";
import { groupBy, unique } from "../util/group.js";
import { describeAnswer } from "../util/http.js";
import { type Charge, type Evidence, proofsOf } from "./rule.js";
import { showRace } from "./show-race.js";
import { describeGap, showGap } from "./show-trial.js";

const FIXES: Partial<Record<RaceSymptom["kind"], string>> = {
  deadlock: "Take locks in the same order on every path, as `SELECT … WHERE id = ANY($1) ORDER BY id FOR UPDATE` does.",
  "no-answer":
    "Each waits for something that the other holds. Take locks in one order, and never ask the pool for a second connection inside a transaction.",
  "loser-fails": "Catch the conflict, and try again or answer 409.",
  "same-value": "Let the store hand out the number: a sequence, or `UPDATE … RETURNING`. A unique index makes sure.",
  crash: "Read the log, and handle that error.",
};

const SAVE_ONLY_SENT =
  "Write only the columns that the request sent, or read the row `FOR UPDATE` in the same transaction.";

type Proven = RaceProof & { seen: ExploreObservation };

const heldRoute = ({ pair, run }: RaceProof): string => describeOperation(pair.steps[run.hold.side]);
const otherRoute = ({ pair, run }: RaceProof): string => describeOperation(pair.steps[otherThan(run.hold.side)]);

const routesOf = ({ pair }: RaceProof): string[] => unique(pair.steps.map(describeOperation)).sort();

function describeSymptom({ symptom, run }: RaceProof): string {
  const answers = [run.hold.side, otherThan(run.hold.side)].map((side) => describeAnswer(run.exchanges[side].answer));
  const told = `they get ${answers.join(" and ")}`;
  switch (symptom.kind) {
    case "effects":
      return `${told}, and ${describeGap(symptom)}`;
    case "both-won":
      return `${told}: both win, where in turn only the first does`;
    case "same-value":
      return `both are given the same ${symptom.atStake.join(" and ")}`;
    case "loser-fails":
      return `the data stays right, but ${told}`;
    case "saved-by-check":
      return `${told}: one tries a write that it never makes in turn, and only a CHECK constraint happens to stop that`;
    case "deadlock":
      return `they deadlock, and ${told}${symptom.isMild ? " only by trying again" : ""}`;
    case "no-answer":
      return told;
    case "crash":
      return `the service ${run.crash?.description}`;
  }
}

function describeSchedule(proof: RaceProof): string {
  const { pair, run } = proof;
  const rival = `${routesOf(proof).length > 1 ? "" : "another "}${otherRoute(proof)}`;
  const twins = { stranger: "another user's", sibling: rival, fewer: "one with a field more" };
  const other = isSelfPair(pair) ? "a second one" : pair.twin ? twins[pair.twin] : rival;
  const limit = pair.lead > 0 ? "there is room for just one more, " : "";
  return `When ${limit}${heldRoute(proof)} is about to send ${describeCall(run.hold)} to ${run.hold.dependency} and ${other} comes`;
}

function chargeOf(cause: [Proven, ...Proven[]], evidence: Evidence): Charge {
  const [proof] = cause;
  const { seen, symptom, run, pair } = proof;
  const held = pair.steps[run.hold.side];
  const stakesOf = (one: Proven): string[] => {
    const rival = routesOf(one).find((other) => other !== heldRoute(proof));
    return one.symptom.atStake.map((stake) => stakeWithin(held, stake) + (rival ? ` beside ${rival}` : ""));
  };
  const isAboutData = ["effects", "both-won", "same-value"].includes(symptom.kind);
  return {
    rule: "race",
    mild: symptom.isMild,
    message: `${describeSchedule(proof)}, ${describeSymptom(proof)}.`,
    at: held.at,
    seen: { ...seen, log: isAboutData ? [] : run.log },
    route: routeOf(held),
    atStake: unique(cause.flatMap(stakesOf)).sort(),
    detail: showRace(proof, evidence.redactor),
    diff: showGap(symptom, { reading: run }, evidence.redactor),
    next: pair.twin === "fewer" && isAboutData ? SAVE_ONLY_SENT : FIXES[symptom.kind],
    replay: seen.task.path.onlyRace ? undefined : evidence.replayOf?.(seen, proof),
  };
}

/** One finding for each pair of routes. A route that races with itself speaks for its other pairs on the same tables. */
export function races(evidence: Evidence): Charge[] {
  const proven = proofsOf(evidence, "race");
  const rank = ({ symptom }: Proven): number => (symptom.kind === "effects" ? 0 : 1);
  // Wrong data tells more than two successes do.
  const alone = proven.filter((proof) => routesOf(proof).length === 1).sort((a, b) => rank(a) - rank(b));
  const speakerOf = (proof: Proven): Proven =>
    alone.find(
      (other) =>
        routesOf(proof).includes(heldRoute(other)) &&
        other.symptom.isMild === proof.symptom.isMild &&
        proof.symptom.atStake.every((stake) => other.symptom.atStake.includes(stake)),
    ) ?? proof;
  const causes = groupBy(unique([...alone, ...proven]), (proof) => {
    const { task } = proof.seen;
    return JSON.stringify([routesOf(speakerOf(proof)), proof.symptom.isMild, task.path.onlyRace && task.id]);
  });
  return [...causes.values()].map((cause) => chargeOf(cause, evidence));
}
