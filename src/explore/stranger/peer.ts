/**
 * A second user who is more like the owner than the stranger is. A check may ask only whether the caller is a seller, or has
 * a shop, and not whether it is this one's. The stranger is neither, and would be turned away.
 */

import { namesIn } from "../../core/template.js";
import type { RequestStep } from "../../model/drill.js";
import { unique } from "../../util/group.js";
import { type Json, type JsonPath, keyOf, leavesOf, mapLeaves } from "../../util/json.js";
import { lowerCaseKeys } from "../../util/objects.js";
import { capturedBy, capturingOnly, namesSentBy } from "../names-used.js";
import { operationOf } from "../operation.js";
import { fieldsOf, looksLikeStaff, PERSONAL, SECRET, Users } from "./accounts.js";
import { type Headers, isCredential, sentAs } from "./credentials.js";
import { namedVars } from "./naming.js";

/** The fields of a sign-up that say what kind of user it makes, and those that say which others the user shares things with. */
const ROLE = /role|type|kind/i;
const TENANT = /org|tenant|team|company|workspace|account|group|ids?$/i;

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

function asAnotherPerson(step: RequestStep, strangers: RequestStep | undefined): RequestStep {
  const theirs = leavesOf([strangers?.json ?? null, { ...strangers?.form }]);
  const vary = (leaf: Json, path: JsonPath): Json => {
    const key = keyOf(path);
    const other = theirs.find((one) => keyOf(one.path) === key)?.leaf;
    if (ROLE.test(key) || SECRET.test(key)) return leaf;
    if (typeof leaf !== "string" || !PERSONAL.test(key)) return other ?? leaf;
    if (/^[+\d]/.test(leaf)) return leaf.replace(/\d(?=\D*$)/, (digit) => `${(+digit + 1) % 10}`);
    return leaf.replace(/^\p{L}/u, "$&zz").replace(/@.*/, (domain) => /@.*/.exec(String(other))?.[0] ?? domain);
  };
  const field = step.json === undefined ? "form" : "json";
  return { ...step, [field]: mapLeaves((step[field] ?? null) as Json, vary) };
}

function kindOf(signUp: RequestStep): string {
  const roles = fieldsOf(signUp).flatMap(({ key, text }) => (ROLE.test(key) ? `${key}=${text}` : []));
  return String([signUp.path, roles.sort()]);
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
  if (!signUp || looksLikeStaff(signUp) || (strangers && kindOf(strangers) === kindOf(signUp))) return [];
  const strangersKeys = strangers ? fieldsOf(strangers).map(({ key }) => key) : [];
  const joinsOwner = fieldsOf(signUp).some(
    ({ key }) => TENANT.test(key) && !ROLE.test(key) && !strangersKeys.includes(key),
  );
  if (joinsOwner || !stemsFromSender(step, earlier, credentials)) return [];
  return account.map((one) => capturingOnly(asAnotherPerson(one, strangers), namesIn(step.headers)));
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
  const used = new Set([...earlier, step].flatMap(namesSentBy));
  const standalone = makings.filter(
    (one) => capturedBy([one]).some((name) => used.has(name)) && namedVars(one, earlier, credentials).length === 0,
  );
  const kinds = new Map(standalone.map((one) => [operationOf(one), sentAs(capturingOnly(one, []), headers)]));
  const deeds = [...kinds.values()].slice(-MOST_DEEDS);
  return account.length + deeds.length > 0 ? { account, headers, deeds } : undefined;
}
