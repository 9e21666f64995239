/** Two values as the lines of a diff. Long ones are cut around each change. */
import type { Scope } from "../core/template.js";
import { marked, sliceWhole } from "../util/marks.js";
import { plural, shorten, unicodeEscape } from "../util/text.js";
import { changesBetween } from "./changes.js";
import type { Gap } from "./gaps.js";
import type { Range } from "./stretches.js";

/** Beside a value up to this long, a change is near the start, and plain to see. */
const SHORT = 80;
const UNCUT_LENGTH = 400;

/** In characters: what is shown on each side of a change, and of the changes in one line. */
const CONTEXT = 30;
const SPAN = 180;

const EXCERPTS_SHOWN = 12;

const sizeOf = ([from, to]: Range): number => to - from;

function spanning(first: Gap, last: Gap): Gap {
  return { wanted: [first.wanted[0], last.wanted[1]], got: [first.got[0], last.got[1]] };
}

/** Values that have little in common share a comma here and a word there. That is one change. */
function unlessUnrelated(changes: Gap[], shorter: number): Gap[] {
  const [first, last] = [changes[0], changes.at(-1)];
  if (!first || !last) return changes;
  const all = spanning(first, last);
  const shared = changes.reduce((rest, { wanted }) => rest - sizeOf(wanted), sizeOf(all.wanted));
  return 4 * shared < Math.min(shorter, sizeOf(all.wanted), sizeOf(all.got)) ? [all] : changes;
}

/** The changes that share a line. */
function neighbours(changes: Gap[]): Gap[][] {
  const groups: Gap[][] = [];
  for (const change of changes) {
    const group = groups.at(-1) ?? [];
    const [first, last] = [group[0], group.at(-1)];
    const isNear = last && change.wanted[0] - last.wanted[1] <= 2 * CONTEXT;
    const hasRoom = first && Object.values(spanning(first, change)).every((range) => sizeOf(range) <= SPAN);
    if (isNear && hasRoom) group.push(change);
    else groups.push([change]);
  }
  return groups;
}

function excerpt(text: string, ranges: Range[]): string {
  const start = (ranges[0]?.[0] ?? 0) - CONTEXT;
  let [shown, end] = [start > 0 ? "…" : "", start];
  for (const [from, to] of ranges) {
    const change =
      to - from <= SPAN
        ? sliceWhole(text, from, to)
        : `${sliceWhole(text, from, from + SPAN - 2 * CONTEXT)}…${sliceWhole(text, to - 2 * CONTEXT, to)}`;
    shown += sliceWhole(text, end, from) + marked(change);
    end = to;
  }
  return shown + sliceWhole(text, end, end + CONTEXT) + (end + CONTEXT < text.length ? "…" : "");
}

const UNSEEN = /(?! )[\p{Zs}\p{Cf}]/gu;

/** Spells out what a reader could not tell apart, if the two differ in it: odd spaces, and accents written in two ways. */
function spelledOut(values: [string, string]): string[] {
  const [a, b] = values;
  const unseen = a !== b && a.normalize() === b.normalize() ? /[^\0-\x7f⟦⟧…]/gu : UNSEEN;
  if (String(a.match(unseen)) === String(b.match(unseen))) return values;
  return values.map((value) => value.replace(unseen, (char) => char.split("").map(unicodeEscape).join("")));
}

/**
 * `- ` and `+ ` lines, each with `label` before its value. Both values must be redacted already, since half a secret
 * would no longer be recognised. With a `scope`, `wanted` is a pattern.
 */
export function diffLines(label: string, wanted: string, got: string, scope?: Scope): string[] {
  const pair = (...values: [string, string]): string[] =>
    spelledOut(values).map((value, side) => `${"-+"[side]} ${label}${value.replaceAll("\n", "\\n")}`);
  const shorter = Math.min(wanted.length, got.length);
  // A placeholder may stand for much, so a short pattern can differ at the far end of a long value.
  const isPlain = shorter <= SHORT && !(scope && got.length > UNCUT_LENGTH && wanted.includes("${{"));
  const changes = isPlain ? [] : unlessUnrelated(changesBetween(wanted, got, scope), shorter);
  if (changes.length === 0) return pair(shorten(wanted, UNCUT_LENGTH), shorten(got, UNCUT_LENGTH));

  const groups = neighbours(changes);
  const cut = (text: string, group: Gap[], side: keyof Gap): string =>
    excerpt(
      text,
      group.map((change) => change[side]),
    );
  const more = groups.slice(EXCERPTS_SHOWN).flat().length;
  return [
    ...groups.slice(0, EXCERPTS_SHOWN).flatMap((group) => pair(cut(wanted, group, "wanted"), cut(got, group, "got"))),
    ...(more > 0 ? [`  ${label}and ${plural(more, "more change")}`] : []),
  ];
}
