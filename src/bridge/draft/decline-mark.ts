/** The bridge and the panel both import this file, so it uses nothing of Node's or of a browser's. */

/** How the model is told to decline, so that a refusal need not be guessed from its wording. */
export const DECLINE_MARK = "CANNOT_DRAFT";

/** Models dress it in Markdown or quotes, and some put a line of their own before it. There it needs its colon. */
const MARKED = new RegExp(
  `(?:^[\\s*_\`"#>]*${DECLINE_MARK}|(?<=\\n)[*_\`"#> ]*${DECLINE_MARK}(?=[*_\`"]*:))[*_\`"]*:?[*_\`"]*\\s*`,
  "g",
);

export function hasDeclineMark(text: string): boolean {
  return text.search(MARKED) >= 0;
}

/** The model's reason for declining, as a reader should see it. */
export function withoutDeclineMark(text: string): string {
  return text.replace(MARKED, "");
}
