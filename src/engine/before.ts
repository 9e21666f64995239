import { describeRequest, type RequestStep } from "../model/drill.js";
import { StartError } from "../model/errors.js";
import { insist } from "./insist.js";
import type { Session } from "./session.js";
import { shortfall } from "./shortfall.js";

function beforeFailure(session: Session, step: RequestStep, reason: string): StartError {
  const details = {
    at: step.at,
    next: "Every step of `before` has to succeed on a fresh start.",
    log: session.ownWorld?.log.tail(),
  };
  return new StartError(`${describeRequest(step)} in "before" ${reason}.`, details);
}

/** Runs `before`. After a restart on old data it is run leniently: a login has to be made again, and a seed cannot be. */
export async function runBefore(session: Session, { lenient = false } = {}): Promise<void> {
  for (const step of session.config.before) {
    if (step.kind === "request") {
      const reason = shortfall(await insist(session, step, () => session.caller.attempt(step)));
      if (reason && !lenient) throw beforeFailure(session, step, reason);
    } else if (step.kind === "run" && session.ownWorld) {
      session.journal.note("run", step.command, step.at);
      const { code, description, log } = await session.world.run(step.command, session.caller.values, step.at);
      if (code !== 0 && !lenient)
        throw new StartError(`This command in "before" ${description}.`, { at: step.at, log });
    }
  }
}
