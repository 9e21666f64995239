/** Which requests are raced, and with which others. */
import { isRepeatable, passes } from "../../../criteria/answers.js";
import { bareName, isRow } from "../../../explore/excuses.js";
import { canBeSentAt, touches } from "../../../explore/names-used.js";
import { operationOf } from "../../../explore/operation.js";
import type { IsFirst } from "../../../explore/plan-trials.js";
import { realEffects, tablesWritten } from "../../../explore/race/holds.js";
import type { RequestStep } from "../../../model/drill.js";
import type { SeenCall } from "../../../model/explore.js";
import { unique } from "../../../util/group.js";
import type { Survey } from "../survey.js";
import type { Stop } from "../visit.js";

/** Of a scenario's requests that make the same calls, this many pairs are raced. Two transfers deadlock only if they differ. */
const ALIKE_RIVALS = 2;

/** A write may be one whose effects are not seen. A read's are taken to be what is seen of them, where its rows are. */
export function changesAnything({ step, clean, isRestorable }: Stop): boolean {
  const isUnseen = ({ isWrite, tables }: SeenCall): boolean =>
    isWrite && !(isRepeatable(step) && isRestorable && tables.length > 0);
  const { calls, exchange } = clean;
  return calls.length > 0 && (realEffects(clean).length > 0 || (passes(exchange.answer) && calls.some(isUnseen)));
}

export function tablesChanged({ clean }: Stop): string[] {
  const rows = realEffects(clean).filter(isRow);
  return rows.length > 0 ? rows.map(bareName) : tablesWritten(clean, clean.calls);
}

export function sentBy({ method, path, headers, json, form, body, multipart, file }: RequestStep): string {
  return JSON.stringify([method, path, headers, json, form, body, multipart, file]);
}

export function rivalsOf(stop: Stop, { path, stops }: Survey, isFirst: IsFirst): Stop[] {
  const { scenario } = path.steps[stop.position] ?? {};
  const reaches = (writer: Stop, other: Stop): boolean => {
    const tables = tablesChanged(writer);
    return other.clean.calls.some((call) => touches(call, tables));
  };
  // One that the drill shows being refused may have lost to this very request.
  const mayHaveLost = (other: Stop): boolean =>
    other.position > stop.position && (!isRepeatable(other.step) || !passes(other.clean.exchange.answer));
  const isInTheWay = (other: Stop): boolean =>
    changesAnything(other) ? reaches(other, stop) || reaches(stop, other) : mayHaveLost(other) && reaches(stop, other);
  const kindOf = ({ step, clean }: Stop): string =>
    JSON.stringify([
      operationOf(step),
      clean.exchange.answer.status,
      unique(clean.calls.map(({ gist }) => gist)).sort(),
    ]);
  const isNew = (other: Stop): boolean => {
    const [own, others] = [kindOf(stop), kindOf(other)];
    if (own !== others) return isFirst("rival", own, others, String(other.position > stop.position));
    const isUntried = isFirst("rivals", stop.step.at.file, String([stop.position, other.position].sort()));
    const turns = [...Array(ALIKE_RIVALS).keys()].map((index) => `${stop.step.at.file} ${scenario?.name} ${index}`);
    return isUntried && turns.some((turn) => isFirst("rival", own, turn));
  };
  return stops.filter(
    (other) =>
      path.steps[other.position]?.scenario === scenario &&
      !other.clean.exchange.sentTo &&
      sentBy(other.step) !== sentBy(stop.step) &&
      canBeSentAt(path, stop.position, other.position, other.step) &&
      isInTheWay(other) &&
      isNew(other),
  );
}
