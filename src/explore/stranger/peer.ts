/**
 * A second user who is more like the owner than the stranger is. A check may ask only whether the caller is a seller, or has
 * a shop, and not whether it is this one's. The stranger is neither, and would be turned away.
 */

import { namesIn } from "../../core/template.js";
import type { RequestStep } from "../../model/drill.js";
import { unique } from "../../util/group.js";
import { type Json, type JsonPath, leavesOf, mapLeaves } from "../../util/json.js";
import { lowerCaseKeys } from "../../util/objects.js";
import { capturedBy, capturingOnly, namesSentBy } from "../names-used.js";
import { operationOf } from "../operation.js";
import { fieldAt, fieldsOf, looksLikeStaff, PERSONAL, ROLE, SECRET, Users } from "./accounts.js";
import { type Headers, isCredential } from "./credentials.js";
import { namedVars } from "./naming.js";

/** The fields of a sign-up that say which others the user shares things with, and the paths and headers that do. */
const TENANT = /org|tenant|team|company|workspace|account|group|ids?$/i;
const TENANT_PATH = /\/(org(ani[sz]ation)?s|tenants|teams|companies|workspaces|groups)\/[^/]+\/./i;
const TENANT_HEADER = /org|tenant|team|company|workspace/i;

/** A field, or a part of a path, by which a user is let in to what others have. */
const ADMISSION = /^(invit(e|ation)s?|join|memberships?)[-_]?(code|token|key)?$/i;

/** The users of a drill often have numbers that follow each other. */
const NUMBERS_APART = 37;

/** Of the things that the scenario has made, the peer makes this many kinds. */
const MOST_DEEDS = 3;

export interface Peer {
  /** The steps that give it an account. With none, it has the stranger's. */
  account: RequestStep[];
  /** Its credentials, once those steps have made their captures. */
  headers: Headers;
  /** The writes by which it comes to have things of its own, as their first senders sent them. */
  deeds: RequestStep[];
  /** The captures that those make anew. It sends the request with these of its own, and the rest of the owner's. */
  owns: string[];
}

function asAnotherPerson(step: RequestStep, strangers: RequestStep | undefined, nth: number): RequestStep {
  const theirs = leavesOf([strangers?.json ?? null, { ...strangers?.form }]);
  const vary = (leaf: Json, path: JsonPath): Json => {
    const key = fieldAt(path);
    const other = theirs.find((one) => fieldAt(one.path) === key)?.leaf;
    if (ROLE.test(key) || SECRET.test(key)) return leaf;
    if (typeof leaf !== "string" || !PERSONAL.test(key)) return other ?? leaf;
    if (/^[+\d]/.test(leaf))
      return leaf.replace(/\d\d?(?=\D*$)/, (end) => `${+end + NUMBERS_APART + nth}`.slice(-end.length));
    const mark = `z${String.fromCharCode(122 - (nth % 26))}`;
    return leaf.replace(/^\p{L}/u, `$&${mark}`).replace(/@.*/, (domain) => /@.*/.exec(String(other))?.[0] ?? domain);
  };
  const field = step.json === undefined ? "form" : "json";
  return { ...step, [field]: mapLeaves((step[field] ?? null) as Json, vary) };
}

function kindOf(signUp: RequestStep): string {
  const roles = fieldsOf(signUp).flatMap(({ key, text }) => (ROLE.test(key) ? `${key}=${text}` : []));
  return String([signUp.path, roles.sort()]);
}

export function asksToJoin(step: RequestStep): boolean {
  return [...step.path.split(/[/?&=]/), ...fieldsOf(step).map(({ key }) => key)].some((word) => ADMISSION.test(word));
}

/** Whether a second user who signs up so would be the owner's colleague. A field that the stranger has too gets its value. */
function joinsOwner(signUp: RequestStep, strangers: RequestStep | undefined): boolean {
  const strangersKeys = strangers ? fieldsOf(strangers).map(({ key }) => key) : [];
  const isOwnOnly = ([name, value]: [string, string]): boolean =>
    TENANT_HEADER.test(name) && strangers?.headers?.[name] !== value;
  return (
    (asksToJoin(signUp) && !(strangers && asksToJoin(strangers) && strangers.path === signUp.path)) ||
    TENANT_PATH.test(signUp.path) ||
    Object.entries(signUp.headers ?? {}).some(isOwnOnly) ||
    fieldsOf(signUp).some(({ key }) => TENANT.test(key) && !ROLE.test(key) && !strangersKeys.includes(key))
  );
}

/** The steps that gave what this one names, those that gave what they name, and so on. */
export function ancestorsOf(step: RequestStep, earlier: RequestStep[], credentials: string[]): RequestStep[] {
  const users = new Users(earlier, credentials);
  const line = new Set([step]);
  for (const one of line)
    for (const name of namedVars(one, earlier, credentials)) line.add(users.sourceOf(name) ?? step);
  return [...line].slice(1);
}

/** Whether what the step names goes back to something that its sender made, as an order does to the seller's shop. */
function stemsFromSender(step: RequestStep, earlier: RequestStep[], credentials: string[]): boolean {
  const users = new Users(earlier, credentials);
  const isSenders = ({ headers }: RequestStep): boolean => users.signInOf(headers) === users.signInOf(step.headers);
  return ancestorsOf(step, earlier, credentials).some(isSenders);
}

/** The sender's own sign-up under another name, where the stranger is another kind of user. */
function accountLike(step: RequestStep, earlier: RequestStep[], stranger: Headers, nth: number): RequestStep[] {
  const credentials = Object.keys(stranger);
  const users = new Users(earlier, credentials);
  const account = unique(users.accountOf(step.headers));
  const [[signUp], [strangers]] = [account, users.accountOf(stranger)];
  if (!signUp || looksLikeStaff(signUp) || (strangers && kindOf(strangers) === kindOf(signUp))) return [];
  if (joinsOwner(signUp, strangers) || !stemsFromSender(step, earlier, credentials)) return [];
  return account.map((one) => capturingOnly(asAnotherPerson(one, strangers, nth), namesIn(step.headers)));
}

/** Each `nth` gives another person, since an account may be kept where no restore reaches. */
export function identityFor(
  step: RequestStep,
  earlier: RequestStep[],
  stranger: Headers,
  nth: number,
): Pick<Peer, "account" | "headers"> {
  const account = accountLike(step, earlier, stranger, nth);
  const own = Object.entries(lowerCaseKeys(step.headers ?? {})).filter(([name]) =>
    isCredential(name, Object.keys(stranger)),
  );
  return { account, headers: account.length > 0 ? Object.fromEntries(own) : stranger };
}

/** `earlier` are the requests of `before` and of the scenario, and `makings` those of the scenario's that added rows. */
export function peerFor(
  step: RequestStep,
  earlier: RequestStep[],
  makings: RequestStep[],
  stranger: Headers,
  nth = 0,
): Peer | undefined {
  const credentials = Object.keys(stranger);
  const { account, headers } = identityFor(step, earlier, stranger, nth);
  // One that names something, or whose result nobody uses, may be how a user is let in.
  const used = new Set([...earlier, step].flatMap(namesSentBy));
  const standalone = makings.filter(
    (one) =>
      capturedBy([one]).some((name) => used.has(name)) &&
      namedVars(one, earlier, credentials).length === 0 &&
      !asksToJoin(one),
  );
  const kinds = new Map(standalone.map((one) => [operationOf(one), capturingOnly(one, [])]));
  const deeds = [...kinds.values()].slice(-MOST_DEEDS);
  return account.length + deeds.length > 0 ? { account, headers, deeds, owns: [] } : undefined;
}
