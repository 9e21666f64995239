import { describeCall, describeCallFault } from "../../criteria/call-faults.js";
import type { CallFault } from "../../model/explore.js";
import type { ExchangeEvent, StepFailure } from "../../model/history.js";
import { suggest } from "../../util/text.js";
import type { Session } from "../session.js";
import { CallWatch } from "./call-watch.js";
import { sendWatched } from "./send.js";

/** A drill cannot know how long after its reply a request is at work. */
const LINGER_MS = 150;

/** Carries out a `fail` step on the request that `send` sends. A fault that met no call proves nothing, so that fails. */
export async function sendFailing(
  session: Session,
  fault: CallFault,
  send: () => Promise<ExchangeEvent>,
): Promise<StepFailure | undefined> {
  const { workers } = session.config.service;
  if (fault.worker && !workers.some(({ name }) => name === fault.worker)) {
    const names = workers.map(({ name }) => name);
    return { message: `There is no worker "${fault.worker}". ${suggest(fault.worker, names)}`, output: [] };
  }
  const awaitJobs = await session.jobs?.mark();
  const watch = new CallWatch(session);
  session.journal.note("fault", describeCallFault(fault));
  const { isDelivered, calls } = await sendWatched(watch, send, {
    lingerMs: LINGER_MS,
    fault,
    awaitJobs,
  }).finally(() => watch.stop());
  if (isDelivered) return undefined;
  return {
    message: `The request made no call ${describeCall(fault)} to ${fault.dependency} that could be failed so, and proves nothing.`,
    output: calls.map((call) => `${call.dependency}: ${describeCall(call)}`),
  };
}
