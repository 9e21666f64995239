import { shortenAtMark } from "../util/marks.js";
import { printable, printableLines } from "./printable.js";

export const MAX_BLOCK_LINES = 30;
const MAX_LINE_LENGTH = 300;

/** Marks that mean something anywhere, those that make an address a link, and those that start a list or a heading. */
const SYNTAX = /[\\`*_[\]<>|~&$#!@]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)](?= |$)/gi;

/** Users' text on one line, with nothing that Markdown or GitHub would read as a link, a tag, a list or a formula. */
export function text(value: string): string {
  return printable(value).trim().replace(SYNTAX, "\\$&");
}

/** As `text`, but what stands between single backticks is shown as code. */
export function prose(value: string): string {
  const words = value.split(/(?<=^|\s)(`[^`\n]+`[.,;:]?)(?=\s|$)/);
  return words
    .map((part, index) => (index % 2 === 1 ? printable(part) : text(part)))
    .filter(Boolean)
    .join(" ");
}

/** A fenced block that no line inside it can close. */
export function wholeBlock(language: string, content: string[]): string {
  const lines = content.flatMap(printableLines);
  const runs = lines.join("\n").match(/`+/g) ?? [];
  const fence = "`".repeat(Math.max(2, ...runs.map((run) => run.length)) + 1);
  return [fence + language, ...lines, fence].join("\n");
}

/** As `wholeBlock`, but cut to a size that can be read in passing. */
export function block(language: string, content: string[]): string[] {
  const all = content.flatMap(printableLines);
  if (all.length === 0) return [];
  const lines = all.slice(0, MAX_BLOCK_LINES).map((line) => shortenAtMark(line, MAX_LINE_LENGTH));
  if (all.length > lines.length) lines.push(`… ${all.length - lines.length} more`);
  return [wholeBlock(language, lines)];
}

/** Cells are plain text. */
export function table(headings: string[], rows: string[][]): string {
  const row = (cells: string[]): string => `| ${cells.map(text).join(" | ")} |`;
  return [row(headings), `|${" --- |".repeat(headings.length)}`, ...rows.map(row)].join("\n");
}

/** Folds blocks away behind a plain title of our own. */
export function folded(title: string, blocks: string[]): string[] {
  return blocks.length > 0 ? [`<details><summary>${title}</summary>`, ...blocks, "</details>"] : [];
}
