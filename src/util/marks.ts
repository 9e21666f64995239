/** How a change within a long line is marked. The marks are plain text, so every format has them. */
import { shorten } from "./text.js";

const [OPEN, CLOSE] = ["⟦", "⟧"];
const MARKED = /(⟦[^⟦⟧]*⟧)/;

/** What stays in view before a mark when its line is cut again. */
const LEAD = 12;

export function marked(text: string): string {
  return OPEN + text + CLOSE;
}

/** The whole line in pieces. Those at odd places are the marked ones, with their marks. */
export function splitAtMarks(line: string): string[] {
  return line.split(MARKED);
}

/** As `slice`, but a surrogate pair that straddles either end goes with the text after that end. */
export function sliceWhole(text: string, from: number, to = text.length): string {
  const whole = (index: number): number => ((text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index);
  return text.slice(whole(Math.max(0, from)), whole(to));
}

/** As `shorten`, but what comes before the first mark gives way, so that the change stays in view. */
export function shortenAtMark(line: string, length: number): string {
  const [start, kept] = [line.indexOf(OPEN) - LEAD, Math.floor(length / 3)];
  if (line.length <= length || start <= kept) return shorten(line, length);
  return shorten(`${sliceWhole(line, 0, kept)}…${sliceWhole(line, start)}`, length);
}
