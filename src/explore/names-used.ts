/** What a request takes from the steps before it. */
import { namesIn, parseTemplate, writeTemplate } from "../core/template.js";
import type { RequestStep } from "../model/drill.js";
import type { SeenCall } from "../model/explore.js";
import type { Path } from "../model/task.js";
import { type Json, mapLeaves } from "../util/json.js";

const SENT_PARTS = ["path", "headers", "json", "form", "body"] as const;

export function namesSentBy({ path, headers, json, body, form, multipart, sign }: RequestStep): string[] {
  return namesIn([path, headers, json, body, form, multipart, sign]);
}

/** The step with each text that it sends edited, but for those of an upload. */
export function withTexts(step: RequestStep, edit: (text: string) => string): RequestStep {
  const editLeaf = (leaf: Json): Json => (typeof leaf === "string" ? edit(leaf) : leaf);
  const parts = SENT_PARTS.flatMap((part) =>
    step[part] === undefined ? [] : [[part, mapLeaves(step[part] as Json, editLeaf)]],
  );
  return { ...step, ...Object.fromEntries(parts) };
}

/** The step with the template that `textFor` gives in place of a name, where it gives one. */
export function withNamesFilled(step: RequestStep, textFor: (name: string) => string | undefined): RequestStep {
  const fill = (text: string): string =>
    writeTemplate(
      parseTemplate(text).flatMap((part) =>
        typeof part === "string" ? part : parseTemplate(textFor(part.name) ?? writeTemplate([part])),
      ),
    );
  return withTexts(step, fill);
}

/** The steps of the scenario that the one at `position` is in, up to but without it. */
export function stepsBefore({ steps }: Path, position: number): RequestStep[] {
  const own = steps.slice(0, position).filter(({ scenario }) => scenario === steps[position]?.scenario);
  return own.flatMap(({ step }) => (step.kind === "request" ? step : []));
}

export function capturedBy(steps: RequestStep[]): string[] {
  return steps.flatMap(({ capture = {} }) => Object.keys(capture).map((name) => `vars.${name}`));
}

/** Whether the request at `other` has all its values where the one at `position` is the next. */
export function canBeSentAt(path: Path, position: number, other: number, step: RequestStep): boolean {
  const [needed, there] = [other, position].map((index) => capturedBy(stepsBefore(path, index)));
  const isSameScenario = path.steps[other]?.scenario === path.steps[position]?.scenario;
  return namesSentBy(step).every((name) => !needed?.includes(name) || (isSameScenario && there?.includes(name)));
}

/** Whether the call is a statement that names one of the tables. */
export function touches({ gist }: Pick<SeenCall, "gist">, tables: string[]): boolean {
  const words = new Set(gist.toLowerCase().split(/[^\p{L}\d_$]+/u));
  return tables.some((table) => words.has(table.toLowerCase()));
}

/** The step with only the captures of those names. One that finds nothing would lose the others too. */
export function capturingOnly(step: RequestStep, names: string[]): RequestStep {
  const kept = Object.entries(step.capture ?? {}).filter(([name]) => names.includes(`vars.${name}`));
  return { ...step, capture: Object.fromEntries(kept) };
}
