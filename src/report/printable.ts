import { stripVTControlCharacters } from "node:util";

/** Controls, halves of surrogate pairs, what XML forbids, and the marks that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "  " };

function spell(char: string): string {
  const code = char.charCodeAt(0);
  return NAMED[char] ?? (code < 0x100 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`);
}

/** Users' text as one line that is safe in any format: each control character is spelled out, as `\x1b`. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, spell);
}

/** As `printable`, for text whose line breaks should stay. */
export function printableLines(text: string): string[] {
  return text.split(/\r?\n/).map(printable);
}

/** What a process printed. Its colours are dropped rather than spelled out, and a line that repeats is counted. */
export function printableLog(log: readonly string[]): string[] {
  const runs: { line: string; count: number }[] = [];
  for (const line of log.flatMap((text) => printableLines(stripVTControlCharacters(text)))) {
    const last = runs.at(-1);
    if (last?.line === line) last.count++;
    else runs.push({ line, count: 1 });
  }
  return runs.map(({ line, count }) => (count > 1 && line ? `${line} (×${count})` : line));
}
