/** The `detail` of a trial's finding: the request's calls with the failed one marked, then what the caller was told. */
import type { Finding } from "../model/report.js";
import { MARKS } from "./describe.js";

export function isFailedCall(line: string): boolean {
  return line.startsWith(`${MARKS.bad} `);
}

/** Its `diff` is what followed from its `detail`, so it reads best in that order. */
export function isFromTrial({ replay, detail = [] }: Finding): boolean {
  return replay !== undefined || detail.some(isFailedCall);
}

/** What the caller was told, on its first try and on its second. */
const LAST_LINES = 4;

/** At most `max` lines. Cutting at the end would lose the answer, and in a long request the failed call too. */
export function aroundFailedCall(detail: string[], max: number): string[] {
  const failed = detail.findIndex(isFailedCall);
  if (failed < 0 || detail.length <= max) return detail;
  const room = max - LAST_LINES - 2;
  const last = detail.length - LAST_LINES;
  const start = Math.max(0, Math.min(failed - Math.floor(room / 2), last - room));
  const gap = (count: number): string[] => (count > 0 ? [`  … ${count} more`] : []);
  return [...gap(start), ...detail.slice(start, start + room), ...gap(last - start - room), ...detail.slice(last)];
}
