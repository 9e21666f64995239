/**
 * A second user who is more like the owner than the stranger is. A check may ask only whether the caller is a seller, or has
 * a shop, and not whether it is this one's. The stranger is neither, and would be turned away.
 */
import type { RequestStep } from "../../model/drill.js";
import { unique } from "../../util/group.js";
import { type Json, type JsonPath, keyOf, mapLeaves } from "../../util/json.js";
import { lowerCaseKeys } from "../../util/objects.js";
import { operationOf } from "../operation.js";
import { type Headers, PERSONAL, SECRET, termsOf, Users } from "./accounts.js";
import { isCredential, sentAs } from "./credentials.js";
import { namedVars } from "./naming.js";

/** Any user of such a kind may touch what the others have made. */
const STAFF = /admin|staff|root|super|moderat|manager|operator|support|editor|employee|agent/i;

/** Of the things that the scenario has made, the peer makes this many kinds. */
const MOST_DEEDS = 3;

export interface Peer {
  /** The steps that give it an account. With none, it has the stranger's. */
  account: RequestStep[];
  /** Its credentials, once those steps have made their captures. */
  headers: Headers;
  /** The writes by which it comes to have things of its own. */
  deeds: RequestStep[];
}

function asAnotherPerson(step: RequestStep): RequestStep {
  const vary = (leaf: Json, path: JsonPath): Json => {
    if (typeof leaf !== "string" || !PERSONAL.test(keyOf(path)) || SECRET.test(keyOf(path))) return leaf;
    return /^[+\d]/.test(leaf)
      ? leaf.replace(/\d(?=\D*$)/, (digit) => `${(+digit + 1) % 10}`)
      : leaf.replace(/^\p{L}/u, "$&zz");
  };
  const field = step.json === undefined ? "form" : "json";
  return { ...step, [field]: mapLeaves((step[field] ?? null) as Json, vary) };
}

/** Whether what the step names goes back to something that its sender made, as an order does to the seller's shop. */
function stemsFromSender(step: RequestStep, earlier: RequestStep[], credentials: string[]): boolean {
  const users = new Users(earlier, credentials);
  const line = new Set([step]);
  for (const one of line)
    for (const name of namedVars(one, earlier, credentials)) line.add(users.sourceOf(name) ?? step);
  return [...line].slice(1).some(({ headers }) => users.signInOf(headers) === users.signInOf(step.headers));
}

/** The sender's own sign-up under another name, where the stranger is another kind of user. */
function accountLike(step: RequestStep, earlier: RequestStep[], stranger: Headers): RequestStep[] {
  const credentials = Object.keys(stranger);
  const users = new Users(earlier, credentials);
  const account = unique(users.accountOf(step.headers));
  const [[signUp], [strangers]] = [account, users.accountOf(stranger)];
  if (!signUp || STAFF.test(termsOf(signUp)) || (strangers && termsOf(strangers) === termsOf(signUp))) return [];
  return stemsFromSender(step, earlier, credentials) ? account.map(asAnotherPerson) : [];
}

/** `earlier` are the requests of `before` and of the scenario, and `makings` those of the scenario's that added rows. */
export function peerFor(
  step: RequestStep,
  earlier: RequestStep[],
  makings: RequestStep[],
  stranger: Headers,
): Peer | undefined {
  const credentials = Object.keys(stranger);
  const account = accountLike(step, earlier, stranger);
  const own = Object.entries(lowerCaseKeys(step.headers ?? {})).filter(([name]) => isCredential(name, credentials));
  const headers = account.length > 0 ? Object.fromEntries(own) : stranger;
  // One that names something, or whose result nobody uses, may be how a user is let in.
  const standalone = makings.filter((one) => one.capture && namedVars(one, earlier, credentials).length === 0);
  const kinds = new Map(standalone.map((one) => [operationOf(one), sentAs(one, headers)]));
  const deeds = [...kinds.values()].slice(-MOST_DEEDS);
  return account.length + deeds.length > 0 ? { account, headers, deeds } : undefined;
}
