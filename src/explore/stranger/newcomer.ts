/**
 * Whether a drill itself shows that anybody may do a thing, as with booking a seat at somebody else's event: its sender
 * signed up just as the stranger did, and has had no dealings with anybody since. Whatever cannot be traced shows nothing.
 */

import { isRepeatable } from "../../criteria/answers.js";
import type { RequestStep, Step } from "../../model/drill.js";
import { capturedBy, namesSentBy } from "../names-used.js";
import { asksForRemoval, operationOf } from "../operation.js";
import { fieldsOf, looksLikeStaff, termsOf, Users } from "./accounts.js";
import type { Headers } from "./credentials.js";
import { namedVars } from "./naming.js";

/** Whether a write may let somebody at what `step` names, though it names nobody in a way that can be traced. */
function mayGrant(write: RequestStep, step: RequestStep, named: string[]): boolean {
  const spellsOutId = fieldsOf(write).some(
    ({ key, text }) => /(ids?|user|assignee|member)s?$/i.test(key) && /^\d+$/.test(text),
  );
  const saysMore = fieldsOf(write).some(({ text }) => !text.includes("${{")) || /\/\d+(\/|$)/.test(write.path);
  const isAboutIt = operationOf(write) !== operationOf(step) && namesSentBy(write).some((name) => named.includes(name));
  return isAboutIt ? saysMore : spellsOutId && capturedBy([write]).some((name) => named.includes(name));
}

function isSentByNewcomer(step: RequestStep, earlier: RequestStep[], stranger: Headers): boolean {
  const credentials = Object.keys(stranger);
  const users = new Users(earlier, credentials);
  const account = users.accountOf(step.headers);
  const [[signUp], [strangers]] = [account, users.accountOf(stranger)];
  if (!signUp || !strangers || termsOf(signUp) !== termsOf(strangers) || looksLikeStaff(signUp)) return false;
  // The first user of a service is often its administrator.
  if (signUp === earlier.find((other) => termsOf(other) === termsOf(signUp))) return false;
  const named = namedVars(step, earlier, credentials);
  const makers = named.map((name) => users.sourceOf(name));
  const writes = earlier.filter((other) => !isRepeatable(other) && !account.includes(other));
  return (
    makers.length > 0 &&
    makers.every((maker) => maker && writes.includes(maker) && users.signInOf(maker.headers)) &&
    writes.every((write) => users.isApart(write, account) && !mayGrant(write, step, named))
  );
}

/** Whether, among the steps that came after `first`, somebody else had dealings with its sender. */
function isApproachedSince(first: RequestStep, requests: RequestStep[], stranger: Headers): boolean {
  const users = new Users(requests, Object.keys(stranger));
  const account = users.accountOf(first.headers);
  const isOthers = (one: RequestStep): boolean => users.signInOf(one.headers) !== users.signInOf(first.headers);
  const since = requests.slice(requests.indexOf(first));
  return since.some((one) => !isRepeatable(one) && isOthers(one) && !users.isApart(one, account));
}

/**
 * `earlier` are the steps of `before`, and then those of the request's scenario, of which `refused` did not succeed. A repeat
 * is as open as the first, unless its sender may have been let in since.
 */
export function isOpenToAnyUser(
  step: RequestStep,
  earlier: Step[],
  stranger: Headers,
  refused: RequestStep[] = [],
): boolean {
  // Not everybody may remove another's thing, and a soft delete looks like any change.
  if (asksForRemoval(step)) return false;
  // A command can grant anything, and a refusal shows that not everybody may.
  if (earlier.some(({ kind }) => kind === "run") || refused.some((one) => operationOf(one) === operationOf(step)))
    return false;
  const requests = earlier.filter((one) => one.kind === "request");
  const aimOf = (one: RequestStep, index: number): string => {
    const users = new Users(requests.slice(0, index), []);
    const sources = namesSentBy(one).map((name) => [name, requests.indexOf(users.sourceOf(name) ?? step)]);
    return String([sources, fieldsOf(one).map(({ key }) => key)]);
  };
  const [operation, aim] = [operationOf(step), aimOf(step, requests.length)];
  const first = requests.find((one, index) => operationOf(one) === operation && aimOf(one, index) === aim);
  if (first && isApproachedSince(first, requests, stranger)) return false;
  return isSentByNewcomer(first ?? step, first ? requests.slice(0, requests.indexOf(first)) : requests, stranger);
}
