/** Sends the requests of a path once, cleanly, to learn what each one calls and does. */

import { isRepeatable } from "../../criteria/answers.js";
import { changesElsewhere, isForeign, pollGap } from "../../criteria/effects.js";
import { UnreadableState } from "../../dependencies/state.js";
import { pinsOn, routeOf } from "../../effects/places.js";
import { changesSchema } from "../../explore/call-name.js";
import { slotsIn } from "../../explore/usual-effects.js";
import type { RequestStep } from "../../model/drill.js";
import type { CleanRun, Reading } from "../../model/explore.js";
import type { Attempt } from "../../model/history.js";
import type { Path } from "../../model/task.js";
import { describeRequest, withoutQuery } from "../../util/http.js";
import type { Session } from "../session.js";
import { Checkpoint } from "./checkpoint.js";
import { Round, sendWatched } from "./round.js";
import { mayHarm } from "./shield.js";
import { until } from "./until.js";
import { Walk } from "./walk.js";

/** How long a route is watched after its reply, the first time that it gives a status. */
const FIRST_LINGER_MS = { write: 250, read: 50 };

/** The runs of a program are polled for. */
const LEAST_LINGER_MS = { program: 25, other: 2 };

/** A request that was sent with no fault on. */
export interface Stop {
  position: number;
  step: RequestStep;
  clean: CleanRun;
  lingerMs: number;
  /** How long a worker may take to pick up what it wrote. */
  pollMs: number;
  /** Whether a restore undoes all that it writes to stores. */
  isRestorable: boolean;
  /** Whether it leaves a transaction open even so. */
  leavesOpen: boolean;
  gaps: string[];
}

export interface Survey {
  path: Path;
  stops: Stop[];
  /** The step at which it had to end, and why. It is `astray` if the drill does not pass. */
  end?: { position: number; reason: string; isAstray: boolean };
}

/** Whether the recording has effects on a dependency that has shown none yet. */
function lacksRecorded({ recorded }: RequestStep, reading: Reading, { config }: Session): boolean {
  const slots = slotsIn([reading]);
  return config.dependencies.some(({ name, ignoreEffects }) => {
    const { calls, tables } = pinsOn(ignoreEffects ? undefined : recorded?.effects, name);
    const places = [...(calls.length > 0 ? [""] : []), ...[...tables.keys()].map((table) => `${table} `)];
    return places.some((place) => !slots.some((slot) => slot.startsWith(`${name}.${place}`)));
  });
}

function gapsOf({ config, world }: Session, { watch }: Round, checkpoint: Checkpoint, { calls }: CleanRun): string[] {
  return config.dependencies.flatMap((dependency) => {
    const { name } = dependency;
    if (!watch.contacted.has(name)) return [];
    if (world.instance(name).calls.offers.length === 0)
      return `The calls to ${name} cannot be told apart, so none of them was failed.`;
    const unread = watch.contacted.get(name);
    if (unread) return `Some calls to ${name} were not failed: ${unread}.`;
    const isWritten = calls.some((call) => call.dependency === name && call.isWrite);
    if (changesElsewhere(dependency) || checkpoint.covers(name) || !isWritten) return [];
    const reason = checkpoint.blind.get(name) ?? `the effects of the type ${dependency.type} are not read`;
    return `A write to ${name} that is lost or half done cannot be seen: ${reason}.`;
  });
}

/** Gives the stop, or else the dependency on whose account the request must not be sent again. */
async function visit(
  walk: Walk,
  step: RequestStep,
  firstLingerMs: number,
  send: () => Promise<Attempt>,
): Promise<Stop | string> {
  const { session, caller, position } = walk;
  const { config, signal, watching, world } = session;
  const checkpoint = await Checkpoint.take(world);
  return Round.play({ session, caller, step, checkpoint, lingerMs: firstLingerMs }, async (round) => {
    const { watch } = round;
    const { exchange, calls: early } = await sendWatched(
      session,
      watch,
      async () => (await send()).exchange,
      firstLingerMs,
    );
    const gap = pollGap(
      watching.habits,
      early.flatMap(({ tables }) => tables),
    );
    const pollMs = gap > 0 ? gap + FIRST_LINGER_MS.write : 0;
    await until(() => false, pollMs, signal);
    let reading = await round.read();
    const hasAll = async (): Promise<boolean> => {
      reading = await round.read();
      return !lacksRecorded(step, reading, session);
    };
    if (!walk.stuck && lacksRecorded(step, reading, session)) await until(hasAll, config.service.detectWithin, signal);

    const isUnread = (name: string): boolean =>
      watch.contacted.has(name) && (!!watch.contacted.get(name) || world.instance(name).calls.offers.length === 0);
    const harmed = config.dependencies.find(
      (each) =>
        watch.raw.some((call) => call.dependency === each.name && mayHarm(each, call)) ||
        (isForeign(each) && isUnread(each.name)),
    );
    if (harmed) return harmed.name;
    const clean = { exchange, calls: watch.calls(exchange.time + exchange.answer.ms), ...reading };
    const typeOf = (name: string): string | undefined => config.dependencies.find((each) => each.name === name)?.type;
    const trailMs = Math.max(0, ...clean.calls.map((call) => (call.isBackground ? 0 : call.afterReplyMs)));
    const least =
      LEAST_LINGER_MS[clean.calls.some(({ dependency }) => typeOf(dependency) === "command") ? "program" : "other"];
    const isUndone = (name: string): boolean =>
      checkpoint.covers(name) ||
      (!isUnread(name) && !clean.calls.some((call) => call.dependency === name && call.isWrite));
    return {
      position,
      step,
      clean,
      lingerMs: Math.max(least, trailMs > 0 ? 1.3 * trailMs + 10 : 0),
      pollMs,
      isRestorable:
        !clean.calls.some(changesSchema) &&
        config.dependencies.every((each) => changesElsewhere(each) || isUndone(each.name)),
      leavesOpen: watch.openOn !== undefined,
      gaps: gapsOf(session, round, checkpoint, clean),
    };
  });
}

/** Whether it is a request that may be explored. Probes are the audit's. */
export function isExplorable({ step }: Path["steps"][number], probes: (string | undefined)[]): boolean {
  return step.kind === "request" && !probes.some((path) => path && withoutQuery(path) === withoutQuery(step.path));
}

/** Fills in `found` as it goes, since the run may be ended at any moment. */
export async function survey(session: Session, found: Survey): Promise<void> {
  const { path } = found;
  const { ready, live } = session.config.service;
  const probes = path.only ? [] : [ready?.path, live?.path];
  const walk = new Walk(session, path);
  const lingers = new Map<string, number>();
  const last = path.steps.findLastIndex((entry) => isExplorable(entry, probes));
  for (const [position, entry] of path.steps.slice(0, last + 1).entries()) {
    const { step } = entry;
    let stop: Stop | string | undefined;
    if (step.kind !== "request" || walk.isDisturbed || !isExplorable(entry, probes)) await walk.step();
    else if (await walk.to(position)) {
      const kind = `${routeOf(step)} ${step.expect?.status ?? step.recorded?.status}`;
      const lingerMs = lingers.get(kind) ?? FIRST_LINGER_MS[isRepeatable(step) ? "read" : "write"];
      await walk.step(async (send) => {
        stop = await visit(walk, step, lingerMs, send).catch((error: unknown) => {
          if (!(error instanceof UnreadableState)) throw error;
          walk.stuck = `the effects of ${describeRequest(step)} cannot be read: ${error.message}`;
          return undefined;
        });
        if (typeof stop === "object") lingers.set(kind, stop.lingerMs + 20);
      });
    }
    if (walk.stuck) found.end = { position, reason: walk.stuck, isAstray: true };
    else if (typeof stop === "string" && step.kind === "request")
      found.end = {
        position,
        reason: `${describeRequest(step)} calls ${stop}, which firedrill did not start`,
        isAstray: false,
      };
    if (found.end) return;
    if (typeof stop === "object") found.stops.push(stop);
  }
}
