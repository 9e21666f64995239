/** From two runs of the same scenarios to what each step should have under `recorded`. */
import { hostname } from "node:os";
import type { Redactor } from "../core/redactor.js";
import type { Scope } from "../core/template.js";
import { type Both, type Known, mapBoth } from "../match/noise/known.js";
import type { Runs } from "../match/noise/noise.js";
import { recordingOf } from "../match/noise/recording.js";
import type { Config } from "../model/config.js";
import type { Recorded, RequestStep } from "../model/drill.js";
import type { ScenarioObservation, StepResult } from "../model/history.js";
import { flaky } from "../rules/flaky.js";
import type { Charge, Evidence } from "../rules/rule.js";
import { describeAnswer } from "../util/http.js";
import { scopeOf } from "../world/names.js";
import { queriesToPin } from "./pin-queries.js";

/** These are ordinary words and addresses, which a response may hold for reasons of its own. */
function isCoincidental(name: string, value: unknown): boolean {
  return !name.startsWith("vars.") && (/\.(host|user)$/.test(name) || /^[a-z]+$/i.test(String(value)));
}

/** These are the same in both runs and differ on the next machine. */
function machineKnowns(root: string): Known[] {
  return [root, hostname()]
    .filter((text) => text !== "localhost")
    .map((text) => ({ name: "any.string", values: [text, text] }));
}

export function scopeAt({ values, env, step }: StepResult): Scope {
  return scopeOf(values, env, step.at);
}

function knownsOf([first, second]: Both<StepResult>, secrets: string[]): Known[] {
  const names = Object.keys(first.values).filter((name) => !isCoincidental(name, first.values[name]));
  return [...names, ...secrets.map((name) => `env.${name}`)].flatMap((name): Known[] => {
    try {
      return [{ name, values: [scopeAt(first)(name), scopeAt(second)(name)] }];
    } catch {
      // A declared secret that is not set.
      return [];
    }
  });
}

/** What the noise rules need to know of a step's two runs. */
export function runsOf(both: Both<StepResult>, { secrets }: Config, redactor: Redactor, root: string): Runs {
  const knowns = [...machineKnowns(root), ...knownsOf(both, secrets)];
  return { knowns, scopes: mapBoth(both, scopeAt), redactor, now: Date.now() };
}

export interface Reconciled {
  recordings: Map<RequestStep, Recorded>;
  charges: Charge[];
}

/** A recording for each step on which both runs agree but for noise, and a `flaky` charge where they do not. */
export function reconcile(
  pairs: Both<ScenarioObservation>[],
  { config, redactor }: Evidence,
  root: string,
): Reconciled {
  const reconciled: Reconciled = { recordings: new Map(), charges: [] };
  for (const [seen, again] of pairs) {
    for (const [index, first] of seen.steps.entries()) {
      const second = again.steps[index];
      if (!second) break;
      const [a, b] = [first.exchange.answer, second.exchange.answer];
      if (a.status === null || b.status === null) {
        const difference = { where: "status", wanted: describeAnswer(a), got: describeAnswer(b) };
        if (a.status !== b.status) reconciled.charges.push(flaky(seen, first, [difference], redactor));
        break;
      }
      const recording = recordingOf(first.step, [a, b], runsOf([first, second], config, redactor, root));
      if (recording.flaky.length > 0) reconciled.charges.push(flaky(seen, first, recording.flaky, redactor));
      else {
        const queries = queriesToPin(first, second);
        reconciled.recordings.set(first.step, { ...recording.recorded, ...(queries.length > 0 && { queries }) });
      }
    }
  }
  return reconciled;
}
