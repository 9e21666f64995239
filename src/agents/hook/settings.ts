/** Edits the text of an agent's settings, leaving the rest of it, comments included, as it was. */

import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { UsageError } from "../../core/errors.js";
import { equalJson, isObject, type Json, type JsonObject } from "../../util/json.js";
import { lineFinder } from "../../util/lines.js";
import type { Agent } from "./agents/agent.js";

/** Whether a hook's command is the one in question. */
export type IsOurs = (command: string) => boolean;

const UNTOUCHED = "Mend the file, which was left as it is, and try again.";

function read(text: string, { file, event }: Agent): { settings: JsonObject; entries: Json[] } {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [error] = errors;
  if (error) {
    const at = { file, line: lineFinder(text)(error.offset) };
    const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
    throw new UsageError(`The file is not valid JSON: ${cause.toLowerCase()}.`, { at, next: UNTOUCHED });
  }
  const { hooks = {} } = isObject(settings) ? settings : { hooks: null };
  const { [event]: entries = [] } = isObject(hooks) ? hooks : { [event]: null };
  if (isObject(settings) && Array.isArray(entries)) return { settings, entries };
  throw new UsageError(`The file should hold an object, in which hooks.${event} is a list.`, {
    at: { file },
    next: UNTOUCHED,
  });
}

/** Sets the value at `path`, or removes it. */
function edit(text: string, path: JSONPath, value: Json | undefined): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

/** The path within the event's list of each such hook, or of its group if it is alone there. */
function findOurs(entries: Json[], isOurs: IsOurs): JSONPath[] {
  const runsOurs = (hook: Json): boolean => isObject(hook) && typeof hook.command === "string" && isOurs(hook.command);
  return entries.flatMap((entry, index) => {
    const group = isObject(entry) && Array.isArray(entry.hooks) ? entry.hooks : [entry];
    const found = group.flatMap((hook, place) => (runsOurs(hook) ? [[index, "hooks", place]] : []));
    return found.length > 0 && found.length === group.length ? [[index]] : found;
  });
}

function removeOurs(text: string, agent: Agent, isOurs: IsOurs): string {
  return findOurs(read(text, agent).entries, isOurs).reduceRight(
    (rest, path) => edit(rest, ["hooks", agent.event, ...path], undefined),
    text,
  );
}

export function withHook(text: string, agent: Agent, entry: JsonObject, isOurs: IsOurs): string {
  const { settings, entries } = read(text, agent);
  if (findOurs(entries, isOurs).length === 1 && entries.some((other) => equalJson(entry, other))) return text;
  let edited = removeOurs(text.trim() ? text : "{}\n", agent, isOurs);
  for (const [key, value] of Object.entries(agent.preamble ?? {})) {
    if (!(key in settings)) edited = edit(edited, [key], value);
  }
  edited = edit(edited, ["hooks", agent.event, -1], entry);
  if (findOurs(read(edited, agent).entries, isOurs).length === 1) return edited;
  // An edit goes to the first of two equal keys, and a reader takes the last.
  throw new UsageError(`The file has "hooks" or "${agent.event}" twice.`, {
    at: { file: agent.file },
    next: UNTOUCHED,
  });
}

/** The text without the hook and what only held it; `undefined` if nothing of anyone else's is left. */
export function withoutHook(text: string, agent: Agent, isOurs: IsOurs): string | undefined {
  let edited = removeOurs(text, agent, isOurs);
  if (edited === text) return text;
  if (read(edited, agent).entries.length === 0) edited = edit(edited, ["hooks", agent.event], undefined);
  if (equalJson({}, read(edited, agent).settings.hooks)) edited = edit(edited, ["hooks"], undefined);
  const bare = edited.replace(/\s/g, "");
  return bare === "{}" || bare === JSON.stringify(agent.preamble) ? undefined : edited;
}
