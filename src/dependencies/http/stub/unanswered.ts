/** What the user is told of a call that the stub has no answer to. */

import { withoutQuery } from "../../../util/http.js";
import { matchesPath, readTarget, type StubRoute } from "./route.js";

/** A number, an address, or a long word with digits or a prefix: `7`, `cus_NffrFeUfNV2Hib`. Not `v1` or `oauth2`. */
const LOOKS_LIKE_ID = /^\d+$|@|%40|^(?=.*\d).{8,}$|^[a-z]{1,8}_(\w*\d|(?=\w*[A-Z])\w{8,}$)/;
const DATED_VERSION = /^(\d{4}-\d\d(-\d\d)?|v\d\w*)$/;

/** Ids become `*`, so that one route serves every run. A query may hold a key, so only what routes go by is kept. */
function routeFor(method: string, url: string, routes: StubRoute[]): string {
  const sent = readTarget(url);
  const near = routes.filter((route) => matchesPath(route, method, sent));
  const query = new URLSearchParams(
    [...sent.query].filter(([name]) => near.some(({ path }) => readTarget(path).query.has(name))),
  );
  const segments = withoutQuery(url)
    .split("/")
    .map((segment) => (LOOKS_LIKE_ID.test(segment) && !DATED_VERSION.test(segment) ? "*" : segment));
  return `${method} ${segments.join("/")}${query.size > 0 ? `?${query}` : ""}`;
}

export function describeUnmatched(dependency: string, method: string, url: string, routes: StubRoute[]): string {
  const route = routeFor(method, url, routes);
  const paste = `- { request: ${JSON.stringify(route)}, status: 200, json: {} }`;
  return `No route of ${dependency}'s stub answers ${route}, so that call got a 404. Add this to its \`stub\`, and fill in the answer: ${paste}`;
}

export function describeUnfilled(dependency: string, route: string, reason: string): string {
  return `The answer of ${dependency}'s stub to ${route} could not be filled in, so that call got a 500: ${reason}.`;
}
