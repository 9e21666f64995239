import type { Scope } from "../core/template.js";
import type { Difference } from "../model/history.js";
import { type Fits, type Gap, gapsBetween } from "./gaps.js";
import { matchesText } from "./text-pattern.js";

/** In a longer stretch that has grown or shrunk, it is mere chance which lines are side by side. */
const MAX_PAIRED = 50;

type Lines = Record<"wanted" | "got", string[]>;

const show = (lines: string[]): string => JSON.stringify(lines.join("\n"));

/** One difference for each changed line, and one for the lines that are added or lost after those. */
function differencesIn(gap: Gap, lines: Lines): Difference[] {
  const [wanted, got] = [lines.wanted.slice(...gap.wanted), lines.got.slice(...gap.got)];
  const first = gap.got[0] + 1;
  const paired = Math.min(wanted.length, got.length);
  if (paired > MAX_PAIRED && wanted.length !== got.length)
    return [{ where: `body, lines ${first} to ${gap.got[1]}`, wanted: show(wanted), got: show(got) }];

  const at = (index: number): string => `body, line ${first + index}`;
  const changed = wanted
    .slice(0, paired)
    .map((line, index) => ({ where: at(index), wanted: show([line]), got: show(got.slice(index, index + 1)) }));
  if (wanted.length === got.length) return changed;
  const nothing = gap.got[1] === lines.got.length ? "(the end)" : "(no such line)";
  const rest = (side: string[]): string => (side.length > paired ? show(side.slice(paired)) : nothing);
  return [...changed, { where: at(paired), wanted: rest(wanted), got: rest(got) }];
}

/** Every line in which a text differs from its pattern. The numbers are those of the text. */
export function compareLines(pattern: string, text: string, scope: Scope): Difference[] {
  if (matchesText(pattern, text, scope)) return [];
  const lines: Lines = { wanted: pattern.split("\n"), got: text.split("\n") };
  const fits: Fits = (line, other) => (line.includes("${{") ? matchesText(line, other, scope) : line === other);
  const differences = gapsBetween(lines.wanted, lines.got, fits, "\n").flatMap((gap) => differencesIn(gap, lines));
  // The verdict is that of the whole. Each line may fit by itself, where a name is broken over two.
  return differences.length > 0 ? differences : [{ where: "body", wanted: show([pattern]), got: show([text]) }];
}
