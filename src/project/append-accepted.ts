/** Adds entries to the text of `firedrill.accepted.yaml`, and leaves every other byte alone. */
import { isDeepStrictEqual } from "node:util";
import { isMap, isSeq, parseDocument, type YAMLMap, type YAMLSeq } from "yaml";
import { UsageError } from "../core/errors.js";
import { usualRunOf } from "../criteria/accepted.js";
import type { AcceptedEntry } from "../model/accepted.js";
import type { JsonObject } from "../util/json.js";
import { ACCEPTED_FILE, parseAccepted } from "./accepted.js";
import { encodeLike, readText } from "./file-text.js";
import { writeYaml } from "./write-yaml.js";
import { contentEnd, endOfLine, pairOf, startOf } from "./yaml-nodes.js";

export type NewEntry = Omit<AcceptedEntry, "at">;

/** What is usual is left out. */
function asWritten({
  rule,
  severity,
  route,
  dependency,
  atStake = [],
  failing,
  perRow,
  steps,
  seenIn,
  reason,
}: NewEntry): JsonObject {
  return {
    rule,
    ...(severity === "warning" && { severity }),
    ...(route !== undefined && { route }),
    ...(dependency !== undefined && { dependency }),
    ...(atStake.length > 0 && { atStake }),
    ...(failing && { failing }),
    ...(perRow && { perRow }),
    ...(steps > 1 && { steps }),
    ...(seenIn !== usualRunOf(rule) && { seenIn }),
    reason,
  };
}

function columnOf(node: unknown, text: string): number {
  return startOf(node) - text.lastIndexOf("\n", startOf(node) - 1) - 1;
}

function blockItems(items: JsonObject[], column: number): string {
  return `\n${writeYaml(items, { blockLevels: 2 }).trimEnd()}`.replace(/\n(?!\n)/g, `\n${" ".repeat(column)}`);
}

function insert(text: string, offset: number, added: string): string {
  return text.slice(0, offset) + added + text.slice(offset);
}

/** After the last entry, and after the comments that are indented as part of it. */
function afterBlock(list: YAMLSeq, items: JsonObject[], text: string): string {
  const [end, column] = [endOfLine(text, contentEnd(list, text)), columnOf(list, text)];
  const comments = new RegExp(`^(\\n {${column + 1},}#.*)*`).exec(text.slice(end))?.[0] ?? "";
  return insert(text, end + comments.length, blockItems(items, column));
}

/** JSON is the one spelling that suits both a YAML list on one line and a file that is JSON. */
function intoFlow(collection: YAMLSeq | YAMLMap, json: string, text: string): string {
  const last = collection.items.at(-1);
  return last ? insert(text, contentEnd(last, text), `, ${json}`) : insert(text, startOf(collection) + 1, json);
}

function withItems(text: string, items: JsonObject[]): string {
  const top = parseDocument(text).contents;
  const pair = pairOf(top, "accepted");
  const list = pair?.value;
  if (!isMap(top)) return `${text.replace(/(?<=.)$/, "\n")}version: 1\naccepted:${blockItems(items, 2)}\n`;
  if (isSeq(list) && !list.flow) return afterBlock(list, items, text);
  if (isSeq(list) && (list.items.length > 0 || top.flow))
    return intoFlow(list, JSON.stringify(items).slice(1, -1), text);
  if (top.flow) return intoFlow(top, `"accepted": ${JSON.stringify(items)}`, text);
  const column = columnOf(top, text);
  const block = blockItems(items, column + 2);
  if (!pair) return insert(text, endOfLine(text, contentEnd(top, text)), `\n${" ".repeat(column)}accepted:${block}`);
  // The list is empty: `[]`, `null` or nothing at all.
  const [start, end] = [startOf(list), contentEnd(list, text)];
  const bare = start < end ? text.slice(0, start).replace(/ +$/, "") + text.slice(end) : text;
  return insert(bare, endOfLine(bare, startOf(pair.key)), block);
}

function readsAs(bytes: Buffer, entries: NewEntry[]): boolean {
  try {
    return isDeepStrictEqual(parseAccepted(bytes).map(asWritten), entries.map(asWritten));
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

/** The file with `entries` at the end of its list. Throws unless it then reads as it did, with those added. */
export function withEntries(original: Buffer, entries: NewEntry[]): Buffer {
  const bytes = encodeLike(original, withItems(readText(original, ACCEPTED_FILE), entries.map(asWritten)));
  if (readsAs(bytes, [...parseAccepted(original), ...entries])) return bytes;
  throw new UsageError("The entries would not read back the same, so the file was left alone.", {
    at: { file: ACCEPTED_FILE },
    next: 'Write "accepted" as a plain list, with a dash before each entry.',
  });
}
