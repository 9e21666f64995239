/** Which calls of a request are failed, and how. */
import { changesElsewhere, isForeign } from "../criteria/effects.js";
import type { CallFailure } from "../model/call.js";
import type { Config, DependencyConfig } from "../model/config.js";
import type { CallFault, SeenCall } from "../model/explore.js";
import { groupBy } from "../util/group.js";

/** Of a statement that is sent more often than this, as in a loop, the last is failed besides. */
const ALIKE_CALLS = 7;

export const A_WORKERS = "a worker makes it, after the reply";

export interface PlannedTrial {
  fault: CallFault;
  /** Whether it is also failed over and over. */
  isRepeated: boolean;
  whyNot?: string;
}

/** What is slow, and so is done once: gives true the first time that it is asked about something. */
export type IsFirst = (...what: string[]) => boolean;

function whyNot(call: SeenCall, alike: SeenCall[], dependency: DependencyConfig): string | undefined {
  if (isForeign(dependency)) return `firedrill did not start ${dependency.name}`;
  if (call.isBackground && !call.worker) return A_WORKERS;
  const isSkipped = alike.indexOf(call) >= ALIKE_CALLS && call !== alike.at(-1);
  return isSkipped ? `the same call was failed ${ALIKE_CALLS + 1} times in this request` : undefined;
}

/** The first call within a transaction is the one most likely to leave a connection checked out. */
function representativeOf(calls: SeenCall[]): SeenCall | undefined {
  const [opener, inside] = calls.filter(({ isInTransaction }) => isInTransaction);
  return inside ?? opener ?? calls[0];
}

export function planTrials(route: string, calls: SeenCall[], config: Config, isFirst: IsFirst): PlannedTrial[] {
  const alike = groupBy(calls, ({ gist }) => gist);
  const [hangs, repeats] = (["no-deadline", "no-recovery"] as const).map((rule) => config.rules[rule] !== "off");
  const planned = config.dependencies.flatMap((dependency) => {
    const { name } = dependency;
    const isStore = !changesElsewhere(dependency);
    const own = calls.filter((call) => call.dependency === name);
    // Nobody waits for a worker, and its pool is not the request's.
    const tried = own.filter((call) => !call.worker && !whyNot(call, alike.get(call.gist) ?? [], dependency));
    // The run of a quick program may be noticed only after the reply.
    const awaited = tried.filter(({ afterReplyMs }) => hangs && (afterReplyMs < 0 || dependency.type === "command"));
    // `hang` is slow: it is tried once for each store, and once for each route and distinct outside call.
    const hung = awaited.filter(({ call }) => isFirst("hang", name, ...(isStore ? [] : [route, call])));
    const candidate = representativeOf(tried);
    const repeated =
      repeats && candidate && isFirst("repeat", name, route, String(candidate.isInTransaction)) ? candidate : undefined;
    return own.flatMap((seen) => {
      const ways: CallFailure[] = hung.includes(seen) ? ["error", "cut", "lost", "hang"] : ["error", "cut", "lost"];
      return ways.map((way) => ({
        seen,
        fault: { dependency: name, call: seen.call, nth: seen.nth, ...(seen.worker && { worker: seen.worker }), way },
        // After an `error` a store's connection stays, and it shows by itself whether it is used again.
        isRepeated: seen === repeated && (way === "cut" || (way === "error" && !isStore)),
        whyNot: whyNot(seen, alike.get(seen.gist) ?? [], dependency),
      }));
    });
  });
  return planned.sort((a, b) => a.seen.afterReplyMs - b.seen.afterReplyMs).map(({ seen: _seen, ...trial }) => trial);
}
