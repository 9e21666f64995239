import { DECLINE_MARK, withoutDeclineMark } from "../../draft/decline-mark.js";

const ESCAPE = "\u001b";
const BELL = "\u0007";
/** Links and titles, colours and cursor moves, and short codes. A stream can stop in the middle of any of them. */
const TERMINAL_CODE = new RegExp(
  `${ESCAPE}(?:\\][^${BELL}${ESCAPE}\\n]*|\\[[0-?]*[ -/]*[@-~]?|[ -/]*[0-~]?)|[^\\P{Cc}\\t\\n]`,
  "gu",
);
const LAST_LINE_IN_CAPITALS = /(?<=^|\n)[*_`"#> ]*(C[A-Z_]*)[*`"]*$/;

/** An agent's raw text, less what was meant for a terminal or for the bridge. */
export function readable(raw: string): string {
  return withoutDeclineMark(raw.replace(TERMINAL_CODE, "")).trimStart();
}

/** The same for text that is still arriving, whose end may be the first letters of the mark. */
export function readableSoFar(raw: string): string {
  return readable(raw).replace(LAST_LINE_IN_CAPITALS, (line, word) => (DECLINE_MARK.startsWith(word) ? "" : line));
}
