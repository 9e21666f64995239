import { StartError } from "../../core/errors.js";
import { asksForEffects } from "../../criteria/effects.js";
import { whyUnsuccessful } from "../../criteria/success.js";
import type { RequestStep } from "../../model/drill.js";
import type { StepFailure } from "../../model/history.js";
import { stepType } from "../../steps/index.js";
import { describeRequest } from "../../util/http.js";
import { controlsOf } from "../controls.js";
import type { Session } from "../session.js";
import { sendUntilItHolds } from "../wait/eventually.js";

async function send(session: Session, step: RequestStep): Promise<StepFailure | undefined> {
  const watch = asksForEffects(step) ? await session.effects?.watch(step, "none") : undefined;
  const options = { captureEffects: async () => (await watch?.capture()) ?? {} };
  const attempt = await sendUntilItHolds(session, step.expect?.eventually, () => session.caller.attempt(step, options));
  await session.effects?.pause();
  const reason = whyUnsuccessful(attempt);
  if (!reason) return undefined;
  return { message: `${describeRequest(step)} in "before" ${reason}.`, output: session.logTail() };
}

/** Runs `before`. After a restart on old data it is run leniently: a login has to be made again, and a seed cannot be. */
export async function runBefore(session: Session, { lenient = false } = {}): Promise<void> {
  const { before } = session.config;
  const awaitJobs = before.length > 0 ? await session.jobs?.mark() : undefined;
  for (const [index, step] of before.entries()) {
    const type = stepType(step);
    // A service that is already running has been set up by whoever started it.
    if (!session.ownWorld && step.kind !== "request" && type.needsWorld(step)) continue;
    const failure = await type.run(step, {
      ...controlsOf(session, session.caller, step.at),
      list: "before",
      next: before[index + 1],
      send: (request) => send(session, request),
      failNext() {
        throw new Error("a fail step is in before");
      },
    });
    if (!failure || lenient) continue;
    const next = "Every step of `before` has to succeed on a fresh start.";
    throw new StartError(failure.message, { at: step.at, next, log: failure.output });
  }
  await awaitJobs?.();
}
