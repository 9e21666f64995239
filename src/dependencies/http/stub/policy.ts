/** A stub says what the real service answers. It may say more, and may not be bent to suit the code. */

import { pairRest } from "../../../policy/align.js";
import { type Change, lost } from "../../../policy/change.js";
import { keepBranch } from "../../../policy/common.js";
import { compareJsonPins } from "../../../policy/patterns.js";
import { compareKeys, type GuardContext, type Policy } from "../../../policy/policy.js";
import { type Keys, key } from "../../../schema/key.js";
import { readScalar, readTexts } from "../../../schema/place.js";
import { headers, json, scalar, status } from "../../../schema/values.js";
import { describeRequest } from "../../../util/http.js";
import type { Json } from "../../../util/json.js";
import { answerAfter, readTarget, type StubAnswer, type StubRoute } from "./route.js";

/** What the base's route answers has to stay. `prefix` names the route. */
function saysNoLess<Value extends Json | undefined>(): Policy<Value> {
  return {
    compare(was, now, { name, prefix = "" }) {
      const only = (value: Json | undefined): Json =>
        value === undefined ? {} : { [name.slice(prefix.length)]: value };
      return compareJsonPins(prefix, only(was), only(now));
    },
  };
}

export const ANSWER_KEYS: Keys<StubAnswer> = {
  status: key({ schema: status.default(200), policy: saysNoLess() }),
  headers: key({ schema: headers.optional(), read: readTexts, policy: saysNoLess() }),
  json: key({ schema: json.optional(), policy: saysNoLess() }),
  body: key({ schema: scalar.optional(), read: readScalar, policy: saysNoLess() }),
};

function successorsOf(base: StubRoute[], branch: StubRoute[]): Map<StubRoute, StubRoute> {
  return pairRest(base, branch, [(was, now) => describeRequest(was) === describeRequest(now)]);
}

function compareStub(base: StubRoute[], branch: StubRoute[], context: GuardContext): Change[] {
  const successors = successorsOf(base, branch);
  return base.flatMap((route) => {
    const name = `the stub for ${describeRequest(route)}`;
    const now = successors.get(route);
    if (!now) return [lost(name, route)];
    // The last answer is repeated, so one that is added behind it changes what later calls get.
    const length = 1 + Math.max(route.later?.length ?? 0, now.later?.length ?? 0);
    return Array.from({ length }).flatMap((_, index) => {
      const prefix = length > 1 ? `answer ${index + 1} of ${name} at` : `${name} at`;
      const answers = { base: answerAfter(route, index), branch: answerAfter(now, index) };
      return compareKeys(ANSWER_KEYS, { ...answers, context, prefix });
    });
  });
}

export const stubPolicy: Policy<StubRoute[] | undefined> = {
  identity: (routes) => routes && true,
  compare: (was, now, { context }) => (was && now ? compareStub(was, now, context) : []),
  tighten: keepBranch,
};

/** Whether one call could match both routes. A variable may hold any path. */
function overlap(one: StubRoute, other: StubRoute): boolean {
  const [these, those] = [readTarget(one.path).segments, readTarget(other.path).segments];
  return (
    one.method.replace("HEAD", "GET") === other.method.replace("HEAD", "GET") &&
    ([one, other].some(({ path }) => path.includes("${{")) ||
      (these.length === those.length &&
        these.every((segment, index) => segment === those[index] || segment === "*" || those[index] === "*")))
  );
}

/**
 * The first route that matches a call answers it. `ahead` are the branch's routes that may now take calls from one of
 * the base's, and in `restored` none does.
 */
export function findShadows(base: StubRoute[], branch: StubRoute[]): { ahead: StubRoute[]; restored: StubRoute[] } {
  const kept = [...successorsOf(base, branch).values()];
  const restored = [...new Set([...kept, ...branch])];
  const ahead = branch.filter((route, index) =>
    kept.slice(0, restored.indexOf(route)).some((old) => branch.indexOf(old) > index && overlap(route, old)),
  );
  return { ahead, restored };
}
