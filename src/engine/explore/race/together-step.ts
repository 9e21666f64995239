import { passes } from "../../../criteria/answers.js";
import { describeCall } from "../../../criteria/call-faults.js";
import type { Step } from "../../../model/drill.js";
import type { ExchangeEvent, StepFailure } from "../../../model/history.js";
import { describeAnswer, describeRequest } from "../../../util/http.js";
import type { Caller } from "../../client/caller.js";
import type { Session } from "../../session.js";
import { CallWatch } from "../call-watch.js";
import { awaitQuiet, sendBare } from "../send.js";
import { holdWrites } from "../traps.js";
import { allowingForHold, launch, overlap, type Schedule } from "./overlap.js";
import { awaitStall } from "./stall.js";

/** A drill cannot know how long a request takes, nor how long after its reply it is at work. */
const GUESS = { usual: { gapMs: 100, ms: 100, calls: 30 }, lingerMs: 50 };

/** How many of a request's writes it is held before. */
const MOST_HOLDS = 10;

/**
 * All have made their checks before any has written, which is the worst that can happen to them. A write may come before
 * the check, as a session's does, so they are held again at the next for as long as none has to wait for another.
 */
async function sendAbreast(watch: CallWatch, sends: Schedule["sends"]): Promise<ExchangeEvent[]> {
  watch.nextSend();
  let writes = holdWrites(watch);
  const sent = launch(sends);
  const usual = { ...GUESS.usual, calls: GUESS.usual.calls * sends.length };
  const areAbreast = (): boolean => sent.answered + writes.held.length >= sends.length;
  for (let holds = 1; ; holds++) {
    const progress = await awaitStall(watch, areAbreast, usual).finally(writes.release);
    if (progress !== "answered" || sent.answered === sends.length || holds === MOST_HOLDS) break;
    writes = holdWrites(watch);
  }
  const exchanges = await sent.all;
  await awaitQuiet(watch, performance.now(), GUESS.lingerMs);
  return exchanges;
}

/** Carries out a `together` step. A hold that met no call proves nothing, so that fails. */
export async function sendTogether(
  session: Session,
  caller: Caller,
  { requests, succeed, hold }: Step<"together">,
): Promise<StepFailure | undefined> {
  const { config } = session;
  const sends = requests.map((step) => () => sendBare(caller, allowingForHold(step, config))) as Schedule["sends"];
  const watch = new CallWatch(session);
  const sending = hold
    ? overlap(watch, { hold, sends, ...GUESS }).then((result) => result?.exchanges)
    : sendAbreast(watch, sends);
  const exchanges = await sending.finally(() => watch.stop());
  if (!exchanges) {
    return {
      message: `The first request made no call ${hold && `${describeCall(hold)} to ${hold.dependency}`} that could be held, so the step proves nothing.`,
      output: watch.calls(0).map((call) => `${call.dependency}: ${describeCall(call)}`),
    };
  }
  const output = exchanges.map(({ request, answer }) => `${describeRequest(request)} → ${describeAnswer(answer)}`);
  if (exchanges.some(({ answer }) => answer.status === null)) {
    await session.checkPulse();
    return { message: "A request that was sent together with others got no answer.", output };
  }
  const { length } = exchanges.filter(({ answer }) => passes(answer));
  if (succeed === undefined || length === succeed) return undefined;
  return {
    message: `Of ${exchanges.length} requests that were sent together, ${length} succeeded, not ${succeed}.`,
    output,
  };
}
