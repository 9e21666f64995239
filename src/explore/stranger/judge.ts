/** Whether a stranger got at what is the owner's. */
import { isRepeatable } from "../../criteria/answers.js";
import type { RequestStep } from "../../model/drill.js";
import type { Effect, RowEffect } from "../../model/effect.js";
import type { CleanRun } from "../../model/explore.js";
import type { StrangerProof } from "../../model/other-trial.js";
import { type Answer, headerValues } from "../../util/http.js";
import { type Json, leavesOf } from "../../util/json.js";
import { bareName, isRow } from "../excuses.js";
import { isRead } from "../operation.js";
import { prizeIn, standingOf } from "../race/answers.js";
import { destinationOf } from "../told.js";
import { effectsIn, slotOf, UsualEffects } from "../usual-effects.js";
import { hasKeyOf, plainValue, type Thing, thingsShown, valuesIn } from "./things.js";

/** One request, sent three ways on the same data. */
export interface Sends {
  step: RequestStep;
  owner: CleanRun;
  stranger: CleanRun;
  /** The stranger's, for something that does not exist. Unset if the request names nothing. */
  control?: CleanRun;
  /** What the control has in place of the owner's ids. */
  unknownIds: string[];
  things: Thing[];
  /** The tables in which the request changes or removes the owner's rows, though it names none. */
  swept: string[];
}

const contentOf = (effect: Effect): Json => (effect.kind === "call" ? effect.call : effect.row);

function isSameRow(one: RowEffect, other: RowEffect): boolean {
  return slotOf(one) === slotOf(other) && hasKeyOf(one, other.row);
}

/** A redirect counts if it leads where the owner's does, and not to a login page. */
function hasSucceeded({ exchange: { answer } }: CleanRun, { exchange: { answer: usual } }: CleanRun): boolean {
  if (answer.status === null || usual.status === null || standingOf(answer, usual) !== "success") return false;
  return answer.status < 300 ? usual.status < 300 : destinationOf(answer) === destinationOf(usual);
}

/** Effects of the owner's kind, but for those that the stranger has whatever the request names, and records of a refusal. */
function effectsOnOwner({ owner, stranger, control, unknownIds, swept }: Sends): Effect[] {
  if (!control) {
    const owners = owner.effects.filter(isRow).filter((one) => one.kind !== "added" && swept.includes(bareName(one)));
    return stranger.effects.filter(isRow).filter((effect) => owners.some((one) => isSameRow(one, effect)));
  }
  const usual = new UsualEffects({ once: [owner], twice: [] });
  const holdsUnknownId = (effect: Effect): boolean =>
    valuesIn(contentOf(effect)).some(
      (value) =>
        value.split("/").some((part) => unknownIds.includes(part)) && (effect.kind === "call" || !value.includes("/")),
    );
  return stranger.effects.filter((effect) => {
    const slot = slotOf(effect);
    const isRecord = effect.kind === "added" && !hasSucceeded(stranger, owner) && !usual.has(owner, effect);
    const [own, anyway] = [effectsIn(stranger, slot), effectsIn(control, slot)];
    const isAnyway = anyway.length >= own.length && !anyway.some(holdsUnknownId);
    return effectsIn(owner, slot).length > 0 && !isRecord && !isAnyway;
  });
}

/** What an answer says, less what its request said. */
function factsIn({ exchange: { request, answer } }: CleanRun): string[] {
  if (answer.status === null) return [];
  const { json, bytes } = answer.body;
  const location = headerValues(answer.headers, "location");
  if (json === undefined) return [...location, ...(bytes.length > 0 ? [bytes.toString("latin1")] : [])];
  const asked = `${request.path} ${request.body ?? ""}`.split(/[^\w.@-]+/);
  const leaves = leavesOf(json).map(({ leaf, path }) => ({ path, value: plainValue(leaf) }));
  return [
    ...location,
    ...leaves.flatMap(({ path, value }) => (value && !asked.includes(value) ? `${path.join(".")} ${value}` : [])),
  ];
}

function isShown({ step, owner, stranger, control, things }: Sends): boolean {
  const shownTo = (run: CleanRun | undefined): Thing[] => (run ? thingsShown(run.exchange.answer, things) : []);
  const { request } = stranger.exchange;
  // A text that the request itself holds may only be echoed.
  const isEcho = ({ typed }: Thing): boolean =>
    typed.some((words) => `${request.path} ${request.body ?? ""}`.includes(words));
  const [own, anyway] = [shownTo(owner), shownTo(control)];
  if (shownTo(stranger).some((thing) => own.includes(thing) && !anyway.includes(thing) && !isEcho(thing))) return true;
  if (!control || !isRead({ step, clean: owner })) return false;
  // What is worked out from the owner's rows, as a total or a PDF is, shows only by being what the owner gets.
  const [owners, others] = [new Set(factsIn(owner)), new Set(factsIn(control))];
  const shared = factsIn(stranger).filter((fact) => owners.has(fact) && !others.has(fact));
  return hasSucceeded(stranger, owner) ? shared.length > 0 && !isRedirectAnyway(stranger, control) : shared.length > 1;
}

function isRedirectAnyway({ exchange: { answer } }: CleanRun, control: CleanRun): boolean {
  return (answer.status ?? 0) >= 300 && prizeIn(answer) === prizeIn(control.exchange.answer);
}

/** Where effects cannot be seen, the owner's success has to stand for them. */
function isDoneUnseen({ step, owner, stranger, control }: Sends): boolean {
  const isUnseen = !isRepeatable(step) && owner.effects.length === 0 && !!control;
  return isUnseen && hasSucceeded(stranger, owner) && !hasSucceeded(control, owner);
}

export function harmIn(sends: Sends): StrangerProof["harm"] | undefined {
  const harm = { effects: effectsOnOwner(sends), isShown: isShown(sends) };
  return harm.effects.length > 0 || harm.isShown || isDoneUnseen(sends) ? harm : undefined;
}

const gistOf = (answer: Answer): string =>
  `${answer.status} ${answer.status && answer.status >= 300 && answer.status < 400 ? destinationOf(answer) : ""}`;

/** How the service dealt with a request: its status, where it leads, and the calls that it took. */
export function conductOf({ exchange, calls }: CleanRun): string {
  return `${gistOf(exchange.answer)} ${calls.map(({ call }) => call).sort()}`;
}

/**
 * Whether the service took the stranger for a user. If it does not, it turns the stranger away from everything, and that
 * proves nothing. It does if it treats the stranger otherwise than forged credentials, or better than none.
 */
export function isRecognised(stranger: CleanRun, forgery: CleanRun, nobody: CleanRun): boolean {
  const { answer } = stranger.exchange;
  if (answer.status === null || answer.status === 401) return false;
  const isTurnedAway = answer.status === 403 || answer.status >= 500 || answer.status === 400;
  return (
    conductOf(stranger) !== conductOf(forgery) || (!isTurnedAway && gistOf(answer) !== gistOf(nobody.exchange.answer))
  );
}
