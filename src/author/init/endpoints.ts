/** Picks the probes, and the routes that are safe to send as traffic. */
import { withoutQuery } from "../../util/http.js";
import { wordsOf } from "../draft/words.js";
import { isParameter, type Route, segmentsOf } from "../routes/route.js";
import type { Source } from "../routes/sources.js";
import type { Clues, Guess, ProbeClue } from "./clues.js";

const READY = /^_*(ready|readyz|readiness)$/;
const LIVE = /^_*(live|livez|liveness|alive)$/;
const HEALTH = /^_*(health|healthz|health[-_]?checks?|ht|up)$/;
const PING = /^_*(ping|status)$/;

/** A GET of these may change something, never end, or say nothing of a dependency. */
const UNSAFE_WORDS = new Set(
  `login logout signin signout signup log sign auth oauth callback confirm verify subscribe unsubscribe admin debug
  create add new update edit delete remove destroy reset clear flush purge drop send sync import export download
  cron jobs run trigger seed migrate init setup install shutdown restart crash error webhook webhooks
  stream events socket ws sse metrics docs swagger openapi version search`.split(/\s+/),
);

function looksUnsafe(path: string): boolean {
  return path.includes(".") || wordsOf(path).some((word) => UNSAFE_WORDS.has(word));
}

const GUARD =
  /passport|UseGuards|APP_GUARD|login_required|IsAuthenticated|require_?(Auth|Login|User)|authenticate|authorization|api[-_]?key|jwt|current_user/i;

const MAX_TRAFFIC = 3;

export interface Probes {
  live?: Guess<ProbeClue>;
  ready?: Guess<ProbeClue>;
}

function plainGets(routes: Route[]): Route[] {
  return routes.filter(({ method, path }) => /^(GET|ANY)$/.test(method) && !segmentsOf(path).some(isParameter));
}

/** Where routers are mounted. That shows a probe even if its router cannot be followed, as when it is injected. */
function mountPoints(sources: Source[]): Route[] {
  return sources.flatMap(({ file, text }) =>
    [...text.matchAll(/^\s*[\w.]+\.use\(\s*["'`](\/[\w/-]+)["'`]\s*,/gm)].map(([, path = ""]) => ({
      method: "ANY",
      path,
      file,
    })),
  );
}

/** A manifest is believed before a route's name. Of several, as with a sidecar's, the one that the code declares. */
export function chooseProbes(clues: Clues, routes: Route[], sources: Source[]): Probes {
  const unfollowed = mountPoints(sources).filter((mount) => !routes.some(({ path }) => path.includes(mount.path)));
  const gets = plainGets([...routes, ...unfollowed]);
  const isRoute = (wanted: string): boolean => gets.some(({ path }) => path === wanted);
  // A container's check may live with the redirect to the slash, and a drill would not.
  const withSlash = (probe: Guess<ProbeClue>): Guess<ProbeClue> => {
    const { path } = probe.value;
    return !isRoute(path) && isRoute(`${path}/`) ? { ...probe, value: { ...probe.value, path: `${path}/` } } : probe;
  };
  const unconfirmed = (probe: Guess<ProbeClue> | undefined): Guess<ProbeClue> | undefined => {
    const word = segmentsOf(withoutQuery(probe?.value.path ?? "")).at(-1) ?? "";
    if (!probe || probe.value.path.startsWith("/actuator/") || sources.some(({ text }) => text.includes(word)))
      return probe;
    return { ...probe, doubt: "the code was not seen to declare it" };
  };
  const declared = (probes: Guess<ProbeClue>[]): Guess<ProbeClue> | undefined =>
    probes.map(withSlash).find(({ value }) => isRoute(value.path)) ?? unconfirmed(probes[0]);
  const named = (word: RegExp): Guess<ProbeClue> | undefined => {
    const fitting = gets.filter(({ path }) => word.test(segmentsOf(path).at(-1) ?? ""));
    const route = fitting.find(({ mayLackPrefix }) => !mayLackPrefix) ?? fitting[0];
    const byName = word === PING ? "only its name suggests a probe" : undefined;
    const doubt = route?.mayLackPrefix ? "it may be mounted under a prefix, which could not be followed" : byName;
    return route && { value: { path: route.path }, from: route.file, doubt };
  };
  const ready = declared(clues.ready) ?? named(READY) ?? named(HEALTH) ?? named(PING);
  const beside = named(READY) && named(HEALTH);
  const live = declared(clues.live) ?? [named(LIVE), beside].find((it) => it && it.value.path !== ready?.value.path);
  return { live, ready };
}

export interface Traffic extends Route {
  /** Whether it is known to take GET and to need no login. */
  isSure: boolean;
}

export function chooseTraffic(routes: Route[], sources: Source[], { live, ready }: Probes): Traffic[] {
  const isGuarded = sources.some(({ text }) => GUARD.test(text));
  const avoided = [READY, LIVE, HEALTH, PING];
  return plainGets(routes)
    .filter(({ path }) => ![live?.value.path, ready?.value.path, "/"].includes(path) && !looksUnsafe(path))
    .filter(({ path }) => !segmentsOf(path).some((segment) => avoided.some((words) => words.test(segment))))
    .filter(({ path }, index, all) => all.findIndex((other) => other.path === path) === index)
    .filter(({ file }) => !/crash|debug|chaos/i.test(file))
    .slice(0, MAX_TRAFFIC)
    .map((route) => ({ ...route, isSure: route.method === "GET" && !route.mayLackPrefix && !isGuarded }));
}
