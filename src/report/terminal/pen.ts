import { stripVTControlCharacters } from "node:util";
import type { Tone } from "../describe.js";
import { printable, printableLines } from "../printable.js";

export type Style = Tone | "bold" | "marked" | "place" | "plain";

const CODES: Record<Exclude<Style, "plain">, number> = {
  good: 32,
  bad: 31,
  warn: 33,
  quiet: 2,
  bold: 1,
  marked: 7,
  place: 36,
};

/** The characters that take two columns. */
const WIDE = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\uff01-\uff60]/gu;

/** The columns that painted text takes. */
export function widthOf(painted: string): number {
  return [
    ...stripVTControlCharacters(painted)
      .replace(/\p{Mn}/gu, "")
      .replace(WIDE, "  "),
  ].length;
}

/** Lines up painted cells in indented columns. A row's last cell is free to run on. */
export function align(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.slice(0, -1).entries())
      widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd());
}

/** The one way by which text reaches the terminal. Whatever it is given, only its own escapes come out. */
export class Pen {
  constructor(
    private readonly color: boolean,
    readonly width: number,
  ) {}

  paint(text: string, ...styles: Style[]): string {
    const codes = styles.flatMap((style) => (style === "plain" ? [] : CODES[style]));
    return this.color && text && codes.length > 0
      ? `\x1b[${codes.join(";")}m${printable(text)}\x1b[0m`
      : printable(text);
  }

  /** Wraps prose after a painted `lead`, with a hanging indent. A word is never broken, so it can be copied. */
  wrap(lead: string, text: string, ...styles: Style[]): string[] {
    const indent = widthOf(lead);
    const lines = printableLines(text).flatMap((paragraph) => {
      const filled: string[] = [];
      let column = 0;
      for (const word of paragraph.split(" ")) {
        column += 1 + widthOf(word);
        if (filled.length > 0 && column <= this.width) filled[filled.length - 1] += ` ${word}`;
        else {
          filled.push(word);
          column = indent + widthOf(word);
        }
      }
      return filled;
    });
    return lines.map((line, index) => (index === 0 ? lead : " ".repeat(indent)) + this.paint(line, ...styles));
  }
}
