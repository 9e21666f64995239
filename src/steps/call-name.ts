/** How a step names one call of a request. */
import { isForeign } from "../criteria/effects.js";
import type { CallName } from "../model/explore.js";
import { findDependency } from "../schema/names.js";
import { errorAt, type Place, within } from "../schema/place.js";
import { wholeNumber, words } from "../schema/values.js";

export const CALL_NAME = {
  dependency: words,
  call: words.describe("As `explore` names it: `INSERT INTO ledger`, `COMMIT`, `POST /charges`."),
  nth: wholeNumber(1, 100_000).default(1).describe("Which of the request's calls of that name."),
};

export function readCallName<Name extends CallName>(name: Name, place: Place, done: "failed" | "held"): Name {
  const here = within(place, "dependency");
  const dependency = findDependency(name.dependency, here);
  if (dependency.type === "tcp")
    throw errorAt(here, `The calls to ${dependency.name} cannot be told apart.`, "Use a `fault` step.");
  if (isForeign(dependency))
    throw errorAt(here, `A call to ${dependency.name} is not ${done}, since firedrill does not start it.`);
  return { ...name, call: name.call.trim() };
}
