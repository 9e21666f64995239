/** A drill file that shows a finding of `explore` again. Its steps are the user's own, without their recordings. */

import { describeCallFault } from "../criteria/call-faults.js";
import { routeOf } from "../effects/places.js";
import { otherThan } from "../explore/race/oracle.js";
import { valueAt } from "../match/select.js";
import type { Project } from "../model/config.js";
import type { RequestStep, Step } from "../model/drill.js";
import type { CallFault, ExploreObservation } from "../model/explore.js";
import type { RaceProof } from "../model/race.js";
import type { Path } from "../model/task.js";
import { writeYaml } from "../project/write-yaml.js";
import { YamlSource } from "../project/yaml-source.js";
import { groupBy, unique } from "../util/group.js";
import { isObject, type Json, type JsonObject, type JsonPath, mapLeaves } from "../util/json.js";

/** In a `together` step each request has a `${{ uuid }}` of its own, so one that two share is written out. */
const [UUID, SHARED_UUID] = [/(?<!\$)\$\{\{\s*uuid\s*\}\}/g, "00000000-0000-4000-8000-000000000002"];

const SECRET = "${{ env.SIGNING_SECRET }}";

type Entry = Path["steps"][number];

function placeOf({ step, scenario }: Entry, { config, drills }: Project): JsonPath {
  if (!scenario) return ["traffic", (config.traffic as Step[]).indexOf(step)];
  const index = drills.map(({ scenarios }) => scenarios.indexOf(scenario)).find((found) => found >= 0) ?? 0;
  return ["scenarios", index, "steps", scenario.steps.findIndex(({ at }) => at === step.at)];
}

/** A step that leads up to the request keeps what it waits for, and otherwise only its status. */
function asGroundwork(raw: JsonObject, { step }: Entry, seen: number | undefined): JsonObject {
  if (step.kind !== "request") return raw;
  const status = step.expect?.status ?? step.recorded?.status ?? seen;
  const expect = status === undefined || step.expect?.eventually ? raw.expect : { status };
  return { ...unpinned(raw), ...(raw.capture && { capture: raw.capture }), ...(expect && { expect }) };
}

function unpinned(raw: JsonObject): JsonObject {
  const pins = ["expect", "recorded", "capture", "ignore", "unordered"];
  return Object.fromEntries(Object.entries(raw).filter(([key]) => !pins.includes(key)));
}

/** What may differ in a request that explore has derived from a written one. */
function editedParts({ method, path, headers, json, form, body }: RequestStep): JsonObject {
  const parts = Object.entries({ request: `${method} ${path}`, headers, json, form, body });
  return Object.fromEntries(parts.flatMap(([key, value]) => (value === undefined ? [] : [[key, value as Json]])));
}

/** A report hides a secret that is written out, which would leave no valid drill. */
function withoutSecret(raw: JsonObject): JsonObject {
  const { sign } = raw;
  return isObject(sign) && !String(sign.secret).includes("${{") ? { ...raw, sign: { ...sign, secret: SECRET } } : raw;
}

/** The scenario's name, and the steps that take the place of the request. */
interface Ending {
  name: string;
  steps: Json[];
}

function failing(step: RequestStep, raw: JsonObject, fault: CallFault): Ending {
  const { dependency, call, nth, worker, way, retries } = fault;
  return {
    name: `${routeOf(step)} when ${describeCallFault(fault)}`,
    steps: [
      {
        fail: {
          dependency,
          call,
          ...(nth > 1 && { nth }),
          ...(worker && { worker }),
          way,
          ...(retries && { retries }),
        },
      },
      raw,
    ],
  };
}

function racing(
  { pair, run }: RaceProof,
  rawOf: (step: RequestStep) => JsonObject,
  statusOf: (step: RequestStep) => number | null,
): Ending {
  const { dependency, call, nth, side } = run.hold;
  const steps = [pair.steps[side], pair.steps[otherThan(side)]];
  const share = (leaf: Json): Json =>
    typeof leaf === "string" && pair.sharesUuid ? leaf.replace(UUID, SHARED_UUID) : leaf;
  const together = steps.map((step) => mapLeaves(rawOf(step), share));
  const lead = { ...rawOf(pair.steps[0]), expect: { status: statusOf(pair.steps[0]) } };
  const groundwork = (pair.groundwork ?? []).map((step) => ({
    ...rawOf(step),
    capture: step.capture ?? {},
    expect: { status: statusOf(step) },
  }));
  return {
    name: `${unique(steps.map(routeOf)).join(" and ")} at once`,
    steps: [
      ...groundwork,
      ...Array.from({ length: pair.lead }, () => lead),
      { together, hold: { dependency, call, ...(nth > 1 && { nth }) } },
    ],
  };
}

export function replayDrill(
  project: Project,
  { task, groundwork, clean }: ExploreObservation,
  what: CallFault | RaceProof,
): string {
  const { file } = task.at;
  const { value } = new YamlSource(project.read(file) ?? Buffer.alloc(0), file);
  const rawOf = (entry: Entry | undefined): JsonObject => {
    const raw = entry && valueAt(value, placeOf(entry, project));
    return isObject(raw) ? withoutSecret(raw) : {};
  };
  const sentBy = (step: RequestStep): JsonObject => {
    const entry = task.path.steps.find((one) => one.step.at === step.at);
    const raw = unpinned(rawOf(entry));
    return entry?.step === step ? raw : { ...raw, ...editedParts(step) };
  };
  const statusOf = ({ at }: RequestStep): number | null =>
    groundwork.find(({ position }) => task.path.steps[position]?.step.at === at)?.status ??
    clean.exchange.answer.status;
  const ending = "way" in what ? failing(task.step, sentBy(task.step), what) : racing(what, sentBy, statusOf);
  const entries = [...groundwork, task].flatMap(({ position }) => task.path.steps[position] ?? []);
  const statuses = new Map(groundwork.map(({ position, status }) => [task.path.steps[position], status ?? undefined]));
  const stepsOf = (entry: Entry): Json[] =>
    entry === entries.at(-1) ? ending.steps : [asGroundwork(rawOf(entry), entry, statuses.get(entry))];
  const scenarios = [...groupBy(entries, ({ scenario }) => scenario)].flatMap(([scenario, own], index, all) => {
    const name = index < all.length - 1 ? scenario?.name : ending.name;
    const steps = own.flatMap(stepsOf).map((step) => `      - ${writeYaml(step, { flow: true })}`);
    return [`  - name: ${writeYaml(name ?? "", { flow: true })}`, "    steps:\n", ...steps];
  });
  const hint = scenarios.join("").includes(SECRET) ? `# Put the secret of "sign" in place of SIGNING_SECRET.\n` : "";
  return `# Its place is beside ${JSON.stringify(file)}. firedrill verify then reports it until the cause is gone.\n${hint}scenarios:\n${scenarios.join("")}`;
}
