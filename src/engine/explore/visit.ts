/** Watches one clean send of a request, to learn what it calls and does, and how it can be explored. */
import { setTimeout as sleep } from "node:timers/promises";
import { changesElsewhere, holdsKeys, pollGap } from "../../criteria/effects.js";
import { pinnable } from "../../effects/exclusions.js";
import { pinsOn } from "../../effects/places.js";
import { changesSchema } from "../../explore/call-name.js";
import { describeWaiting } from "../../explore/jobs/describe.js";
import { slotsIn } from "../../explore/usual-effects.js";
import type { DependencyConfig } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { CleanRun, Reading, SeenCall } from "../../model/explore.js";
import type { ExchangeEvent } from "../../model/history.js";
import { whyStateless } from "../effects/row-reader.js";
import type { Session } from "../session.js";
import { until } from "../wait/until.js";
import type { CallWatch } from "./call-watch.js";
import { isJudged, Round, type Spot } from "./round.js";
import { sendWatched } from "./send.js";

/** The runs of a program are polled for. */
const LEAST_LINGER_MS = { program: 25, other: 2 };

/** How long a worker gets for its job, once it has polled. */
const JOB_MS = 250;

/** A request that was sent with no fault on. */
export interface Stop {
  position: number;
  step: RequestStep;
  clean: CleanRun;
  lingerMs: number;
  /** How long a worker may take to pick up what it wrote. */
  pollMs: number;
  /** Whether its jobs stay in sight until they are over, through all their attempts. */
  showsJobs: boolean;
  /** Whether a restore undoes all that it writes to stores. */
  isRestorable: boolean;
  /** Whether it leaves a transaction open even so. */
  leavesOpen: boolean;
  /** The slots that it fills only sometimes, as far as its clean runs have shown. */
  unsteady: ReadonlySet<string>;
  /** What cannot be failed or seen in it, each as a sentence. */
  gaps: string[];
}

/** Whether the recording has effects in a place that has shown none yet. */
function lacksRecorded({ recorded }: RequestStep, reading: Reading, { config }: Session): boolean {
  const slots = slotsIn([reading]);
  return config.dependencies.some(({ name, ignoreEffects }) => {
    const { calls, tables } = pinsOn(ignoreEffects === true ? undefined : recorded?.effects, name);
    const places = [...(calls.length > 0 ? [""] : []), ...[...tables.keys()].map((table) => `${table} `)];
    return places.some((place) => !slots.some((slot) => slot.startsWith(`${name}.${place}`)));
  });
}

/** Why some of what the request sent to the dependency could not be told apart, if that is so. */
function whyUnread({ name }: DependencyConfig, watch: CallWatch, { world }: Session): string | undefined {
  if (!watch.contacted.has(name)) return undefined;
  return world.instance(name).calls.offers.length === 0 ? "they cannot be told apart" : watch.contacted.get(name);
}

/** Why what the request writes to the dependency is neither seen nor undone, if that is so. */
function whyUnseen(dependency: DependencyConfig, calls: SeenCall[], { checkpoint }: Spot): string | undefined {
  const { name, type } = dependency;
  const isWritten = calls.some((call) => call.dependency === name && call.isWrite);
  if (changesElsewhere(dependency) || checkpoint.covers(name) || !isWritten) return undefined;
  const lack = holdsKeys(dependency) ? whyStateless(dependency) : `the effects of the type ${type} are not read`;
  return checkpoint.blind.get(name) ?? lack;
}

function lingerOf(calls: SeenCall[], dependencies: DependencyConfig[]): number {
  const trailMs = Math.max(0, ...calls.map((call) => (call.isBackground ? 0 : call.afterReplyMs)));
  const runsProgram = dependencies.some(
    ({ name, type }) => type === "command" && calls.some((call) => call.dependency === name),
  );
  return Math.max(LEAST_LINGER_MS[runsProgram ? "program" : "other"], trailMs > 0 ? 1.3 * trailMs + 10 : 0);
}

/** Where a job is out of sight, only its calls show that it goes on. This is the time to allow between two. */
function longestPause(calls: SeenCall[], showsJobs: boolean): number {
  const own = calls.filter(({ worker }) => worker);
  if (showsJobs || own.length === 0) return 0;
  const ends = [0, ...own.map(({ afterReplyMs, tookMs }) => afterReplyMs + tookMs)];
  return 30 + 1.3 * Math.max(0, ...own.map(({ afterReplyMs }, index) => afterReplyMs - (ends[index] ?? 0)));
}

export function visit(spot: Spot, position: number, send: () => Promise<ExchangeEvent>): Promise<Stop> {
  const { session, step, checkpoint } = spot;
  const { config, signal, watching, jobs } = session;
  const { dependencies } = config;
  return Round.play(spot, async (round) => {
    const { watch } = round;
    const awaitJobs = jobs && ((): Promise<void> => round.awaitJobs({ isClean: true }));
    const { exchange, calls: early } = await sendWatched(watch, send, { lingerMs: spot.lingerMs, awaitJobs });
    const gap = pollGap(
      watching.habits,
      early.flatMap(({ dependency, tables }) => tables.filter((table) => !jobs?.follows(dependency, table))),
    );
    const pollMs = gap > 0 ? gap + JOB_MS : 0;
    await sleep(pollMs, undefined, { signal });
    let reading: Reading = { effects: [], now: 0 };
    const hasAll = async (): Promise<boolean> => {
      reading = await round.read();
      return !lacksRecorded(step, reading, session);
    };
    await until(hasAll, config.service.detectWithin, signal);

    const calls = watch.calls(exchange.endedAt);
    const rows = dependencies.some(holdsKeys) ? await checkpoint.changes() : [];
    const showsJobs = !!jobs?.showsJobs;
    const left = (reading.waiting ?? []).map(
      (job) => `The calls of a job were not failed: it ${describeWaiting(job)}.`,
    );
    const gapsOf = (each: DependencyConfig): string[] => {
      const unread = whyUnread(each, watch, session);
      const isUnjudged = !isJudged(each, step) && pinnable(rows, [each], [], reading.now).length > 0;
      const unseen = whyUnseen(each, calls, spot) ?? (isUnjudged && "no recording pins its keys");
      return [
        ...(unread ? [`Calls to ${each.name} were not failed: ${unread}.`] : []),
        ...(unseen ? [`A write to ${each.name} that is lost or half done cannot be seen: ${unseen}.`] : []),
      ];
    };
    const isUndone = (each: DependencyConfig): boolean =>
      changesElsewhere(each) || checkpoint.covers(each.name) || gapsOf(each).length === 0;
    return {
      position,
      step,
      clean: { exchange, calls, ...reading },
      lingerMs: Math.max(lingerOf(calls, dependencies), longestPause(calls, showsJobs)),
      showsJobs,
      pollMs,
      isRestorable: !calls.some(changesSchema) && dependencies.every(isUndone),
      leavesOpen: watch.openOn !== undefined,
      unsteady: new Set(),
      gaps: [...dependencies.flatMap(gapsOf), ...left],
    };
  });
}
