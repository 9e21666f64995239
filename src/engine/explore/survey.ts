/** Sends the requests of a path once, cleanly. */
import { isRepeatable } from "../../criteria/answers.js";
import { UnreadableState } from "../../dependencies/state.js";
import { routeOf } from "../../effects/places.js";
import type { RequestStep, Step } from "../../model/drill.js";
import type { Path } from "../../model/task.js";
import { describeRequest, withoutQuery } from "../../util/http.js";
import type { Session } from "../session.js";
import { Checkpoint } from "./checkpoint.js";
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
function isExplorable(step: Step, { only }: Path, { config: { service } }: Session): step is Step & RequestStep {
  const probes = only ? [] : [service.ready, service.live];
  return (
    step.kind === "request" && !probes.some((probe) => probe && withoutQuery(probe.path) === withoutQuery(step.path))
  );
}

/** Takes the walk's next step, which is this request. Gives what forbids sending it again, if anything does. */
async function stopAt(walk: Walk, step: RequestStep, found: Survey): Promise<string | undefined> {
  const { session, caller, position } = walk;
  const kindOf = (request: RequestStep): string =>
    `${routeOf(request)} ${request.expect?.status ?? request.recorded?.status}`;
  const like = found.stops.findLast((stop) => kindOf(stop.step) === kindOf(step));
  const lingerMs = like ? like.lingerMs + 20 : FIRST_LINGER_MS[isRepeatable(step) ? "read" : "write"];
  let objection: string | undefined;
  await walk.step(async (send) => {
    try {
      const spot = { session, caller, step, lingerMs, checkpoint: await Checkpoint.take(session.world) };
      const seen = await visit(spot, position, async () => (await send()).exchange);
      if ("name" in seen) objection = `${describeRequest(step)} calls ${seen.name}, which firedrill did not start`;
      else if (!walk.stuck) found.stops.push(seen);
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      walk.stuck = `the effects of ${describeRequest(step)} cannot be read: ${error.message}`;
    }
  });
  return objection;
}

/** Fills in `found` as it goes, since the run may be ended at any moment. */
export async function survey(session: Session, found: Survey): Promise<void> {
  const { path } = found;
  const walk = new Walk(session, path);
  const end = path.steps.findLastIndex(({ step }) => isExplorable(step, path, session)) + 1;
  for (let entry = path.steps[0]; entry && walk.position < end; entry = path.steps[walk.position]) {
    const { position: from } = walk;
    const { step } = entry;
    let objection: string | undefined;
    if (walk.isDisturbed || !isExplorable(step, path, session)) await walk.step();
    else if (await walk.to(from)) objection = await stopAt(walk, step, found);
    if (objection) {
      // Each fresh world would send it again, on its way to a later request.
      found.skips.push({ from, to: path.steps.length, reason: objection, isAstray: false });
      break;
    }
    const { stuck } = walk;
    if (stuck) found.skips.push({ from, to: await walk.leaveScenario(from), reason: stuck, isAstray: true });
    found.position = walk.position;
  }
  found.position = path.steps.length;
}
