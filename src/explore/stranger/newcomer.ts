/**
 * Whether a drill itself shows that anybody may do a thing, as with booking a seat at somebody else's event: its sender
 * signed up just as the stranger did, and has had no dealings with anybody since. Whatever cannot be traced shows nothing.
 */

import { isRepeatable } from "../../criteria/answers.js";
import type { RequestStep, Step } from "../../model/drill.js";
import { namesSentBy } from "../names-used.js";
import { operationOf } from "../operation.js";
import { type Headers, termsOf, Users } from "./accounts.js";
import { namedVars } from "./naming.js";

function isSentByNewcomer(step: RequestStep, earlier: RequestStep[], stranger: Headers): boolean {
  const credentials = Object.keys(stranger);
  const users = new Users(earlier, credentials);
  const account = users.accountOf(step.headers);
  const [[signUp], [strangers]] = [account, users.accountOf(stranger)];
  if (!signUp || !strangers || termsOf(signUp) !== termsOf(strangers)) return false;
  // The first user of a service is often its administrator.
  if (signUp === earlier.find((other) => termsOf(other) === termsOf(signUp))) return false;
  const makers = namedVars(step, earlier, credentials).map((name) => users.sourceOf(name));
  const writes = earlier.filter((other) => !isRepeatable(other) && !account.includes(other));
  return (
    makers.length > 0 &&
    makers.every((maker) => maker && writes.includes(maker) && users.signInOf(maker.headers)) &&
    writes.every((write) => users.isApart(write, account))
  );
}

/** `earlier` are the steps of `before`, and then those of the request's scenario. A repeat is as open as the first. */
export function isOpenToAnyUser(step: RequestStep, earlier: Step[], stranger: Headers): boolean {
  // A command can grant anything.
  if (earlier.some(({ kind }) => kind === "run")) return false;
  const requests = earlier.filter((one) => one.kind === "request");
  const aimOf = (one: RequestStep, index: number): string => {
    const users = new Users(requests.slice(0, index), []);
    return String(namesSentBy(one).map((name) => [name, requests.indexOf(users.sourceOf(name) ?? step)]));
  };
  const [operation, aim] = [operationOf(step), aimOf(step, requests.length)];
  const first = requests.find((one, index) => operationOf(one) === operation && aimOf(one, index) === aim);
  return isSentByNewcomer(first ?? step, first ? requests.slice(0, requests.indexOf(first)) : requests, stranger);
}
