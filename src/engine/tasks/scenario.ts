import { UsageError } from "../../core/errors.js";
import { isRepeatable, passes } from "../../criteria/answers.js";
import { closesPort, stepsUnder, wasFelt } from "../../criteria/felt.js";
import { hasFailed } from "../../criteria/scenario.js";
import type { RequestStep, Step } from "../../model/drill.js";
import type { CallFault } from "../../model/explore.js";
import type { AppliedFault, ExchangeEvent, ScenarioObservation, StepFailure, StepResult } from "../../model/history.js";
import type { ScenarioTask } from "../../model/task.js";
import { stepType } from "../../steps/index.js";
import { describeRequest } from "../../util/http.js";
import { controlsOf } from "../controls.js";
import { sendFailing } from "../explore/fail-step.js";
import { connectionsTo } from "../observers/contact.js";
import { FaultLog } from "../observers/fault-log.js";
import type { Session } from "../session.js";
import { runRequestStep, type StepContext } from "./request-step.js";

/** `names` compares with the healthy body, so a read that the scenario makes only under a fault is made before it too. */
async function learnHealthyBodies({ caller, healthy }: StepContext, upcoming: Step[]): Promise<void> {
  const naming = upcoming.filter(
    (step): step is RequestStep => step.kind === "request" && !!step.expect?.names && isRepeatable(step),
  );
  for (const step of naming) {
    if (healthy.has(describeRequest(step))) continue;
    try {
      const { answer } = (await caller.fork().attempt({ ...step, expect: undefined, recorded: undefined })).exchange;
      if (answer.status !== null && passes(answer)) healthy.set(describeRequest(step), answer.body);
    } catch (error) {
      // It uses a value that is captured only later.
      if (!(error instanceof UsageError)) throw error;
    }
  }
}

/** Sends the reads among `under` again, until one of them connects to the dependency. */
async function connectsNow(
  { session, caller }: StepContext,
  dependency: string,
  under: StepResult[],
): Promise<boolean> {
  const connections = (): number => connectionsTo(session.world, dependency);
  // A write may not be sent again, so there it has to do that the service uses the proxy at all.
  const before = under.every(({ step }) => isRepeatable(step)) ? connections() : 0;
  for (const { step } of under) if (connections() === before && isRepeatable(step)) await caller.fork().attempt(step);
  return connections() > before;
}

/** Once all is healed: looks for a sign of each closed port that has left none. */
async function followUp(context: StepContext, faults: AppliedFault[], steps: StepResult[]): Promise<AppliedFault[]> {
  const played = { steps, worked: [...context.healthy.keys()] };
  const followed: AppliedFault[] = [];
  for (const applied of faults) {
    if (!closesPort(applied.fault) || wasFelt(applied, played)) followed.push(applied);
    else {
      const connectsAfterwards = await connectsNow(context, applied.dependency, stepsUnder(applied, steps));
      followed.push({ ...applied, connectsAfterwards });
    }
  }
  return followed;
}

/** Runs the steps up to the first that fails, and ends with every fault healed. */
export async function runScenario(session: Session, task: ScenarioTask, isLast: boolean): Promise<ScenarioObservation> {
  // Alone, a scenario finds other rows than those that it was recorded on.
  const purpose = session.shared.recording ? "record" : task.inFile ? "none" : "replay";
  const context: StepContext = { session, caller: session.caller.fork(), healthy: new Map(), faultsSince: 0, purpose };
  const faultLog = new FaultLog(session);
  const written = task.scenario.steps;
  const steps: StepResult[] = [];
  let failure: ScenarioObservation["failure"];
  let at = task.at;
  const isCutShort = (): boolean => session.crashed || hasFailed({ steps, failure });
  let pending: CallFault | undefined;
  const send = async (request: RequestStep, later: Step[]): Promise<StepFailure | undefined> => {
    const failed = pending;
    pending = undefined;
    const run = async (): Promise<ExchangeEvent> => {
      const attempt = (): Promise<StepResult> => runRequestStep(context, request, later);
      const result = await (session.watching.leftovers?.around(session, request, attempt) ?? attempt());
      steps.push({ ...result, failed });
      return result.exchange;
    };
    return failed ? sendFailing(session, failed, run) : void (await run());
  };

  for (const [index, step] of written.entries()) {
    at = step.at;
    if (step.kind !== "request" && step.kind !== "wait") await session.effects?.pause();
    const failed = await stepType(step).run(step, {
      ...controlsOf(session, context.caller, at),
      list: "scenario",
      next: written[index + 1],
      send: (request) => send(request, written.slice(index + 1, index + 3)),
      failNext(fault) {
        pending = fault;
      },
      async setFaults(faults) {
        if (!session.faulted) await learnHealthyBodies(context, written.slice(index));
        await faultLog.begin(faults, at);
        context.faultsSince = performance.now();
      },
      heal: (names) => faultLog.heal(names, at),
    });
    failure = failed && { ...failed, at };
    if (isCutShort()) break;
  }

  if (!faultLog.isEmpty) await session.effects?.pause();
  if (!faultLog.isEmpty || isLast) await session.lookForBypass();
  await faultLog.heal();
  const faults = isCutShort() ? faultLog.ended : await followUp(context, faultLog.ended, steps);
  const worked = [...context.healthy.keys()];
  return { kind: "scenario", task, steps, failure, faults, worked, ...(await session.end(at)) };
}
