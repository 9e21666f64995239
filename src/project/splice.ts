/**
 * Puts a step's `recorded` into its file's text, and leaves every other byte alone. The parser here, which is slow but
 * keeps comments, only says where things are: what the result means is checked by reading it as any file is read.
 */

import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Pair,
  parseDocument,
  type YAMLMap,
} from "yaml";
import { equalJson, isObject, type Json, type JsonPath } from "../util/json.js";
import { pairOf, writeYaml } from "./write-yaml.js";

export interface Splice {
  /** Of the step. */
  path: JsonPath;
  old: Json | undefined;
  recorded: Json;
}

interface Edit {
  start: number;
  end: number;
  text: string;
}

export const startOf = (node: unknown): number => (isNode(node) ? node.range?.[0] : undefined) ?? 0;

/** Where a node's own text ends, before any comment or blank line that follows it. */
export function contentEnd(node: unknown, text: string): number {
  if (node instanceof Pair) return contentEnd(isNode(node.value) ? node.value : node.key, text);
  if (isCollection(node) && !node.flow) return contentEnd(node.items.at(-1), text);
  const end = (isNode(node) ? node.range?.[1] : undefined) ?? 0;
  return text[end - 1] === "\n" ? end - 1 : end;
}

export function endOfLine(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

function childOf(node: unknown, key: string | number): unknown {
  return isSeq(node) ? node.items[Number(key)] : pairOf(node, String(key))?.value;
}

/** An edit for each scalar that changed, if nothing else did. That keeps a layout that somebody chose. */
function scalarEdits(node: unknown, old: Json | undefined, value: Json): Edit[] | undefined {
  if (equalJson(value, old)) return [];
  if (!isObject(value) && !Array.isArray(value)) {
    const isOneLine =
      isScalar(node) && node.source !== "" && !node.type?.startsWith("BLOCK") && !String(value).includes("\n");
    if (!isOneLine) return undefined;
    // Written as an item of a flow list, it is safe anywhere.
    const text = writeYaml([value], { flow: true }).replace(/^\[ | \]\n$/g, "");
    return [{ start: startOf(node), end: node.range?.[1] ?? 0, text }];
  }
  const isAlike = Array.isArray(value) ? Array.isArray(old) : isObject(old);
  const [before, after] = [new Map(Object.entries(old ?? {})), Object.entries(value)];
  if (!isAlike || before.size !== after.length) return undefined;
  const edits = after.map(([key, item]) => scalarEdits(childOf(node, key), before.get(key), item));
  return edits.every((each) => each !== undefined) ? edits.flat() : undefined;
}

/** Comments below a node's last line stay where they are in the text, so the new node must not carry them too. */
function dropCommentsBelow(node: unknown): void {
  if (isCollection(node) && !node.flow) {
    node.comment = undefined;
    const last = node.items.at(-1);
    dropCommentsBelow(last instanceof Pair ? last.value : last);
  } else if (isNode(node)) {
    node.comment = undefined;
  }
}

/** Writes the whole of `recorded`, in the style of its step, with the comments that were in it. */
function wholeEdit(step: YAMLMap, recorded: Json, text: string): Edit {
  const pair = pairOf(step, "recorded");
  const old = pair?.value;
  const end = contentEnd(pair ?? step.items.at(-1), text);
  const first = startOf(step.items[0]?.key);
  const indent = " ".repeat(first - text.lastIndexOf("\n", first - 1) - 1);
  const indented = (yaml: string, by: string): string => yaml.slice(0, -1).replace(/\n(?!\n)/g, `\n${by}`);
  const start = pair ? startOf(pair.key) : end;

  // What is beside the first or the last line of the old text is copied from there.
  const heading = (pair && /^[^:]*:(\s+#.*)?/.exec(text.slice(start, endOfLine(text, start)))?.[1]) ?? "";
  if (heading && isNode(old)) old.commentBefore = old.commentBefore?.split("\n").slice(1).join("\n") || undefined;
  dropCommentsBelow(old);
  if (step.flow) {
    const inline = indented(writeYaml(recorded, { old, flow: true }), `${indent}  `);
    return { start, end, text: `${pair ? "" : ", "}recorded:${heading && `${heading}\n${indent} `} ${inline}` };
  }
  const lineEnd = endOfLine(text, end);
  const block = `recorded:${heading}\n${indent}  ${indented(writeYaml(recorded, { old, blockLevels: 1 }), `${indent}  `)}`;
  if (!pair) return { start: lineEnd, end: lineEnd, text: `\n${indent}${block}` };
  const closing = text.slice(end, lineEnd).trim();
  return { start, end: lineEnd, text: closing ? withClosingComment(block, closing, recorded, indent) : block };
}

/** Beside the last line, unless that could be a line of block text. */
function withClosingComment(block: string, comment: string, recorded: Json, indent: string): string {
  return JSON.stringify(recorded).includes("\\n") ? `${block}\n${indent}${comment}` : `${block} ${comment}`;
}

function nodeAt(document: Document, path: JsonPath): unknown {
  const resolve = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
  return path.reduce((node, key) => resolve(childOf(node, key)), resolve(document.contents));
}

/** The file's text with each recording in the step at its path. */
export function spliceRecordings(text: string, splices: Splice[]): string {
  const document = parseDocument(text);
  // Steps that share a node through an alias get one edit; the caller's check finds out if that is not enough.
  const byStep = new Map(splices.map((splice) => [nodeAt(document, splice.path), splice]));
  const edits = [...byStep].flatMap(([step, { old, recorded }]) =>
    isMap(step) ? (scalarEdits(childOf(step, "recorded"), old, recorded) ?? wholeEdit(step, recorded, text)) : [],
  );
  edits.sort((a, b) => a.start - b.start);
  const pieces = edits.map((edit, i) => text.slice(edits[i - 1]?.end ?? 0, edit.start) + edit.text);
  return pieces.join("") + text.slice(edits.at(-1)?.end ?? 0);
}
