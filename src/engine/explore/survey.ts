/** Sends the requests of a path once, cleanly. */

import { isRepeatable } from "../../criteria/answers.js";
import { UnreadableState } from "../../dependencies/state.js";
import { routeOf } from "../../effects/places.js";
import type { RequestStep, Step } from "../../model/drill.js";
import type { Path } from "../../model/task.js";
import { describeRequest, withoutQuery } from "../../util/http.js";
import { Checkpoint } from "./checkpoint.js";
import type { ShieldedSession } from "./fresh-world.js";
import { describeForeign } from "./shield.js";
import { type Stop, visit } from "./visit.js";
import { type Skip, Walk } from "./walk.js";

/** How long a route is watched after its reply, the first time that it gives a status. */
const FIRST_LINGER_MS = { write: 250, read: 50 };

export interface Survey {
  path: Path;
  stops: Stop[];
  skips: Skip[];
  /** How many steps it has got through. */
  position: number;
}

/** Probes are the audit's, unless a `fail` step asks for one. */
function isExplorable(
  step: Step,
  { only }: Path,
  { config: { service } }: ShieldedSession,
): step is Step & RequestStep {
  const probes = only ? [] : [service.ready, service.live];
  return (
    step.kind === "request" && !probes.some((probe) => probe && withoutQuery(probe.path) === withoutQuery(step.path))
  );
}

/** Takes the walk's next step, which is this request. */
async function stopAt(walk: Walk, step: RequestStep, found: Survey): Promise<Stop | undefined> {
  const { session, caller, position } = walk;
  const kindOf = (request: RequestStep): string =>
    `${routeOf(request)} ${request.expect?.status ?? request.recorded?.status}`;
  const like = found.stops.findLast((stop) => kindOf(stop.step) === kindOf(step));
  const lingerMs = like ? like.lingerMs + 20 : FIRST_LINGER_MS[isRepeatable(step) ? "read" : "write"];
  let stop: Stop | undefined;
  await walk.step(async (send) => {
    try {
      const spot = { session, caller, step, lingerMs, checkpoint: await Checkpoint.take(session.world) };
      stop = await visit(spot, position, async () => (await send()).exchange);
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      walk.stuck = `the effects of ${describeRequest(step)} cannot be read: ${error.message}`;
    }
  });
  return stop;
}

/** The server of somebody else's that the step needs: one that was shielded from it, or a remote one, which is not ours to load. */
function foreignNeed(walk: Walk, since: number, stop: Stop | undefined): string | undefined {
  const { shield, config } = walk.session;
  const remote = config.dependencies.find(
    ({ name, remote }) => remote && stop?.clean.calls.some((call) => call.dependency === name),
  );
  return shield.stoppedSince(since, walk.stuck ? "any" : "unusual") ?? remote?.name;
}

/** Fills in `found` as it goes, since the run may be ended at any moment. */
export async function survey(session: ShieldedSession, found: Survey): Promise<void> {
  const { path } = found;
  const walk = new Walk(session, path);
  const end = path.steps.findLastIndex(({ step }) => isExplorable(step, path, session)) + 1;
  for (let entry = path.steps[0]; entry && walk.position < end; entry = path.steps[walk.position]) {
    const { position: from } = walk;
    const { step } = entry;
    const since = performance.now();
    let stop: Stop | undefined;
    if (walk.isDisturbed || !isExplorable(step, path, session)) await walk.step();
    else if (await walk.to(from)) stop = await stopAt(walk, step, found);
    const needed = stop || walk.stuck ? foreignNeed(walk, since, stop) : undefined;
    const subject = step.kind === "request" ? describeRequest(step) : "a step";
    const reason = needed ? `${subject} needs ${describeForeign(needed)}` : walk.stuck;
    if (reason)
      found.skips.push({ from, to: walk.stuck ? await walk.leaveScenario(from) : from + 1, reason, isAstray: !needed });
    else if (stop) found.stops.push(stop);
    found.position = walk.position;
  }
  found.position = path.steps.length;
}
