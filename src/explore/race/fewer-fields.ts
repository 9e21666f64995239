/**
 * An edit that saves back the columns which it was not sent undoes another edit of those. One drill holds both: the edit
 * as it is, and the same with a field left out.
 */
import { tellingColumns } from "../../effects/columns.js";
import { snakeCase } from "../../match/words.js";
import type { RequestStep } from "../../model/drill.js";
import type { Reading } from "../../model/explore.js";
import { isObject } from "../../util/json.js";
import { isRow } from "../excuses.js";
import { isBookkeeping } from "../traits.js";

/** Gives nothing unless two of the request's fields each change their column of one row. A version is no such field. */
export function withFewerFields(step: RequestStep, { effects, now }: Reading): RequestStep | undefined {
  const part = step.json === undefined ? "form" : "json";
  const fields = step[part];
  if (!isObject(fields)) return undefined;
  const edits = effects
    .filter(isRow)
    .filter(({ kind }) => kind === "changed")
    .map((effect) => {
      const columns = tellingColumns(effect, now).map(({ name }) => snakeCase(name));
      return Object.keys(fields).filter((key) => columns.includes(snakeCase(key)) && !isBookkeeping(key));
    });
  const dropped = edits.find((keys) => keys.length > 1)?.at(-1);
  const kept = Object.entries(fields).filter(([key]) => key !== dropped);
  return dropped === undefined ? undefined : { ...step, [part]: Object.fromEntries(kept) };
}
