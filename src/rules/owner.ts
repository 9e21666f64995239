/** `owner-unchecked` */
import { passes } from "../criteria/answers.js";
import { isReplay } from "../criteria/call-faults.js";
import { fullPlaceOf, routeOf } from "../effects/places.js";
import { describeOperation, stakeWithin } from "../explore/operation.js";
import { isSignedIn } from "../explore/stranger/credentials.js";
import type { ExploreObservation } from "../model/explore.js";
import type { OtherTrial, StrangerProof } from "../model/other-trial.js";
import type { Note } from "../model/report.js";
import { groupBy, unique } from "../util/group.js";
import { describeAnswer } from "../util/http.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";

const LOOK_WITHIN =
  "The outer thing is checked, but not that the inner one is in it. Look the inner one up by both ids, as in `WHERE id = $1 AND album_id = $2`.";

function trialsIn(evidence: Evidence): (OtherTrial<"stranger"> & { seen: ExploreObservation })[] {
  return observed(evidence, "explore").flatMap((seen) =>
    seen.others.flatMap((trial) => (trial.kind === "stranger" ? { ...trial, seen } : [])),
  );
}

function describeHarm({ harm: { effects, isShown }, exchange }: StrangerProof): string {
  const told = `gets ${describeAnswer(exchange.answer)}`;
  if (effects.length > 0) return `${told}, and changes ${unique(effects.map(fullPlaceOf)).join(" and ")}`;
  return isShown ? `${told} with the owner's data` : `${told}, as the owner does`;
}

function describeGroundwork({ after, owns = [] }: StrangerProof): string {
  const own = owns.length > 0 ? ` and with its own ${owns.join(" and ")}` : "";
  return after ? `, after ${after.join(" and ")}${own},` : "";
}

function removes({ harm }: StrangerProof): boolean {
  return harm.effects.some(({ kind }) => kind === "removed");
}

function stakesOf({ harm: { effects, isShown }, isPublic }: StrangerProof): string[] {
  const stakes = [...effects.map(fullPlaceOf), ...(isShown || effects.length === 0 ? ["the owner's answer"] : [])];
  return [...stakes, ...(isPublic ? ["with nobody signed in"] : [])];
}

interface Proven {
  proof: StrangerProof;
  seen: ExploreObservation;
  /** Another read that keeps the same rows from the stranger. */
  elsewhere?: { route: string };
  isMild: boolean;
}

function chargeOf(alike: [Proven, ...Proven[]], { redactor }: Evidence): Charge {
  const [{ proof, seen, elsewhere, isMild }] = alike;
  const { step, at } = seen.task;
  const also = proof.isPublic
    ? " So does a caller who is not signed in."
    : !proof.isNaming && elsewhere
      ? ` ${elsewhere.route} keeps the same rows from a stranger.`
      : "";
  const stakes = unique(alike.flatMap((one) => stakesOf(one.proof)));
  return {
    rule: "owner-unchecked",
    mild: isMild,
    message: `A stranger who sends ${describeOperation(step)}${describeGroundwork(proof)} ${describeHarm(proof)}.${also}`,
    at,
    atStake: stakes.map((stake) => stakeWithin(step, stake)).sort(),
    detail: [`The stranger: ${showExchange(proof.exchange, redactor)}`],
    diff: showEffects({ all: proof.harm.effects, now: proof.now }, redactor).map((line) => `+ ${line}`),
    next: proof.owns?.length ? LOOK_WITHIN : undefined,
    seen,
    route: routeOf(step),
  };
}

/**
 * It is an error if the request names something that its own scenario made. What it does not name, or names from
 * `before` or another scenario, is proven only if a caller who is not signed in gets less. That warns, unless a row is
 * removed or another read keeps the same rows from the stranger.
 */
export function uncheckedOwners(evidence: Evidence): Charge[] {
  const trials = trialsIn(evidence);
  // A list may be everybody's. It is not, if the stranger is kept from reading such a row by itself.
  const kept = trials.flatMap(({ seen, verdict, tables = [], isKeptOut }) =>
    isKeptOut && verdict?.kind === "passed"
      ? tables.map((table) => ({ table, route: describeOperation(seen.task.step) }))
      : [],
  );
  const proven = trials.flatMap(({ proof, seen, tables = [] }) => {
    const elsewhere = kept.find(
      ({ table }) => tables.every((one) => kept.some((other) => other.table === one)) && tables.includes(table),
    );
    return proof ? { proof, seen, elsewhere, isMild: !(proof.isNaming || elsewhere || removes(proof)) } : [];
  });
  const causes = groupBy(proven, ({ seen, isMild }) => `${describeOperation(seen.task.step)} ${isMild}`);
  return [...causes.values()].map((alike) => chargeOf(alike, evidence));
}

/** The signed-in routes that have an id in them, and were never sent as the stranger. */
function untriedRoutes(explored: ExploreObservation[], strangers: string[]): string[] {
  const routesOf = (some: ExploreObservation[]): string[] => unique(some.map(({ task }) => routeOf(task.step)));
  const tried = routesOf(explored.filter(({ others }) => others.some(({ kind }) => kind === "stranger")));
  const signedIn = explored.filter(
    ({ clean: { exchange } }) => passes(exchange.answer) && isSignedIn(exchange.request.headers, strangers),
  );
  return routesOf(signedIn).filter((route) => route.includes("*") && !tried.includes(route));
}

export function notesOnOwnership(evidence: Evidence): Note[] {
  const { stranger, rules, file } = evidence.config;
  const explored = observed(evidence, "explore").filter(({ task }) => !isReplay(task.path));
  if (explored.length === 0 || rules["owner-unchecked"] === "off") return [];
  const note = (words: string): Note[] => [{ message: `Ownership was not tried${words}.`, file }];
  if (!stranger) return note(": the config has no `stranger`, a second user who owns nothing");
  if (trialsIn(evidence).length === 0)
    return note(": no signed-in request names or lists something that an earlier one made");
  const routes = untriedRoutes(explored, Object.keys(stranger.headers));
  const inPart = trialsIn(evidence).flatMap(({ seen, untried }) =>
    untried ? ` in full on ${describeOperation(seen.task.step)}: ${untried}` : [],
  );
  return [
    ...(routes.length > 0 ? note(` on ${routes.join(", ")}: no drill made what is named there`) : []),
    ...unique(inPart).flatMap(note),
  ];
}
