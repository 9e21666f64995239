/** A drill file that shows a finding of `explore` again. Its steps are the user's own, without their recordings. */

import { describeCallFault } from "../criteria/call-faults.js";
import { routeOf } from "../effects/places.js";
import { valueAt } from "../match/select.js";
import type { Project } from "../model/config.js";
import type { Step } from "../model/drill.js";
import type { CallFault, ExploreObservation } from "../model/explore.js";
import type { Path } from "../model/task.js";
import { writeYaml } from "../project/write-yaml.js";
import { YamlSource } from "../project/yaml-source.js";
import { groupBy } from "../util/group.js";
import { isObject, type Json, type JsonObject, type JsonPath } from "../util/json.js";

type Entry = Path["steps"][number];

function placeOf({ step, scenario }: Entry, { config, drills }: Project): JsonPath {
  if (!scenario) return ["traffic", (config.traffic as Step[]).indexOf(step)];
  const index = drills.map(({ scenarios }) => scenarios.indexOf(scenario)).find((found) => found >= 0) ?? 0;
  return ["scenarios", index, "steps", scenario.steps.findIndex(({ at }) => at === step.at)];
}

/** A step that leads up to the request keeps what it waits for, and otherwise only its status. */
function asGroundwork(raw: JsonObject, { step }: Entry): JsonObject {
  if (step.kind !== "request") return raw;
  const status = step.expect?.status ?? step.recorded?.status;
  const expect = status === undefined || step.expect?.eventually ? raw.expect : { status };
  return { ...unpinned(raw), ...(raw.capture && { capture: raw.capture }), ...(expect && { expect }) };
}

function unpinned(raw: JsonObject): JsonObject {
  const pins = ["expect", "recorded", "capture", "ignore", "unordered"];
  return Object.fromEntries(Object.entries(raw).filter(([key]) => !pins.includes(key)));
}

export function replayDrill(project: Project, { task, groundwork }: ExploreObservation, fault: CallFault): string {
  const { file } = task.at;
  const { value } = new YamlSource(project.read(file) ?? Buffer.alloc(0), file);
  const rawOf = (entry: Entry): JsonObject => {
    const raw = valueAt(value, placeOf(entry, project));
    return isObject(raw) ? raw : {};
  };
  const { dependency, call, nth, way, retries } = fault;
  const entries = [...groundwork, task.position].flatMap((position) => task.path.steps[position] ?? []);
  const stepsOf = (entry: Entry): Json[] =>
    entry === entries.at(-1)
      ? [
          { fail: { dependency, call, ...(nth > 1 && { nth }), way, ...(retries && { retries }) } },
          unpinned(rawOf(entry)),
        ]
      : [asGroundwork(rawOf(entry), entry)];
  const scenarios = [...groupBy(entries, ({ scenario }) => scenario)].flatMap(([scenario, own], index, all) => {
    const name = index < all.length - 1 ? scenario?.name : `${routeOf(task.step)} when ${describeCallFault(fault)}`;
    const steps = own.flatMap(stepsOf).map((step) => `      - ${writeYaml(step, { flow: true })}`);
    return [`  - name: ${writeYaml(name ?? "", { flow: true })}`, "    steps:\n", ...steps];
  });
  return `# Its place is beside ${JSON.stringify(file)}. firedrill verify then fails until the cause is gone.\nscenarios:\n${scenarios.join("")}`;
}
