/** What the `${{ … }}` in a stub's answer may be. */

import { namesIn } from "../../../core/template.js";
import { checkTemplates } from "../../../schema/names.js";
import { errorAt, type Place, within, withNames, writtenAt } from "../../../schema/place.js";
import { isObject, leavesOf } from "../../../util/json.js";

/** A value that an answer takes from its call. */
export interface Echo {
  part: "path" | "query" | "headers" | "json" | "form";
  /** The keys that lead to it within that part. */
  steps: string[];
  as?: "number" | "boolean";
}

const ECHO = /^request\.(path|query|headers|json|form)([.[][^|]*?)?(?:\s*\|\s*(number|boolean))?$/;

const FORMS =
  'Write request.path.2, request.query.NAME, request.headers.NAME, request.json.NAME or request.form.NAME, and after it "| number" or "| boolean" to convert text.';

/** `a.b[c]` and `a[b][c]` both give `a`, `b`, `c`. */
export function stepsOf(field: string): string[] {
  return field.split(/[.[\]]/).filter(Boolean);
}

export function readEcho(name: string): Echo | undefined {
  const [, part, field = "", as] = ECHO.exec(name) ?? [];
  if (!part) return undefined;
  const steps = part === "headers" && field ? [field.slice(1).toLowerCase()] : stepsOf(field);
  return { part, steps, as } as Echo;
}

/** The dependencies are still being read, so their names come from the file. */
function addressNames(place: Place): string[] {
  const entries = writtenAt({ ...place, path: ["dependencies"] });
  return Object.entries(isObject(entries) ? entries : {})
    .filter(([, entry]) => isObject(entry) && entry.type !== "command")
    .flatMap(([name]) => [`${name}.url`, `${name}.host`, `${name}.port`]);
}

function echoProblem(name: string, segments: number): string | undefined {
  const { part, steps = [] } = readEcho(name) ?? {};
  if (!part) return `Unknown name "${name}".`;
  if (part === "headers" && steps.length === 0) return `"${name}" names no header.`;
  const [position = "1", ...more] = part === "path" ? steps : [];
  const isSegment = /^[1-9]\d*$/.test(position) && Number(position) <= segments && more.length === 0;
  return isSegment ? undefined : `"${name}" is no segment of this route's path, whose segments are 1 to ${segments}.`;
}

/** Throws at the first name in or under the place that no call to `path` could fill in. */
export function checkAnswerNames(place: Place, path: string): void {
  const written = writtenAt(place) ?? null;
  const known = ["uuid", "now", "port", "tmp", ...addressNames(place)];
  const segments = path.replace(/\?.*/, "").split("/").length - 1;
  for (const { leaf, path: steps } of leavesOf(written)) {
    for (const name of namesIn([...steps, leaf]).filter((it) => /^request\b/.test(it) && !known.includes(it))) {
      const problem = echoProblem(name, segments);
      if (problem) throw errorAt(within(place, ...steps), problem, FORMS);
    }
  }
  checkTemplates(withNames(place, [...known, ...namesIn(written).filter(readEcho)]));
}
