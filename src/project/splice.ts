/**
 * Puts a step's `recorded` into its file's text, and leaves every other byte alone. The parser here, which is slow but
 * keeps comments, only says where things are: what the result means is checked by reading it as any file is read.
 */

import {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  type YAMLMap,
} from "yaml";
import { equalJson, isObject, type Json, type JsonPath } from "../util/json.js";
import type { Edit } from "./file-text.js";
import { pairOf, writeYaml } from "./write-yaml.js";
import { Anchors, mergeOf } from "./yaml-anchors.js";

export interface Splice {
  /** Of the step. */
  path: JsonPath;
  old: Json | undefined;
  recorded: Json;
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

/**
 * An edit for each scalar that changed, if nothing else did. That keeps a layout that somebody chose. What an alias
 * gives is taken to be right.
 */
function scalarEdits(node: unknown, old: Json | undefined, value: Json): Edit[] | undefined {
  if (isAlias(node) || equalJson(value, old)) return [];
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
  const own = mergeOf(node) ? after.filter(([key]) => pairOf(node, key)) : after;
  const edits = own.map(([key, item]) => scalarEdits(childOf(node, key), before.get(key), item));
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
function wholeEdit(step: YAMLMap, recorded: Json, text: string, adapt: (node: Node) => Node): Edit {
  const pair = pairOf(step, "recorded");
  const old = pair?.value;
  const end = contentEnd(pair ?? step.items.at(-1), text);
  const first = startOf(step.items[0]?.key);
  const indent = " ".repeat(first - text.lastIndexOf("\n", first - 1) - 1);
  const indented = (yaml: string, by: string): string => yaml.slice(0, -1).replace(/\n(?!\n)/g, `\n${by}`);
  const start = pair ? startOf(pair.key) : end;

  // What is beside the first or the last line of the old text is copied from there.
  const heading = (pair && /^[^:]*:(?:\s+&\S+)?(\s+#.*)?/.exec(text.slice(start, endOfLine(text, start)))?.[1]) ?? "";
  const key = isNode(old) && old.anchor ? `recorded: &${old.anchor}` : "recorded:";
  if (heading && isNode(old)) old.commentBefore = old.commentBefore?.split("\n").slice(1).join("\n") || undefined;
  dropCommentsBelow(old);
  if (step.flow) {
    const inline = indented(writeYaml(recorded, { old, flow: true, adapt }), `${indent}  `);
    return { start, end, text: `${pair ? "" : ", "}${key}${heading && `${heading}\n${indent} `} ${inline}` };
  }
  const lineEnd = endOfLine(text, end);
  const block = `${key}${heading}\n${indent}  ${indented(writeYaml(recorded, { old, blockLevels: 1, adapt }), `${indent}  `)}`;
  if (!pair) return { start: lineEnd, end: lineEnd, text: `\n${indent}${block}` };
  const closing = text.slice(end, lineEnd).trim();
  return { start, end: lineEnd, text: closing ? withClosingComment(block, closing, recorded, indent) : block };
}

/** Beside the last line, unless that could be a line of block text. */
function withClosingComment(block: string, comment: string, recorded: Json, indent: string): string {
  return JSON.stringify(recorded).includes("\\n") ? `${block}\n${indent}${comment}` : `${block} ${comment}`;
}

export interface Spliced {
  edits: Edit[];
  /** The splices in which an alias no longer gave the right value, and was written out. */
  unshared: Set<Splice>;
}

/**
 * The edits that put each recording in the step at its path. Steps that keep theirs are among the `splices`, since one
 * may have an alias of what changes.
 */
export function spliceRecordings(text: string, splices: Splice[]): Spliced {
  const document = parseDocument(text);
  const anchors = new Anchors(document);
  const stepAt = (path: JsonPath): unknown =>
    path.reduce<unknown>((node, key) => anchors.resolve(childOf(node, key)), document.contents);
  // Steps that share a node through an alias get one edit; the caller's check finds out if that is not enough.
  const byStep = new Map(splices.map((splice) => [stepAt(splice.path), splice]));
  for (const [step, { recorded }] of byStep) anchors.learn(childOf(step, "recorded"), recorded);

  const unshared = new Set<Splice>();
  const edits = [...byStep].flatMap(([step, splice]) => {
    if (!isMap(step)) return [];
    const { old, recorded } = splice;
    const node = childOf(step, "recorded");
    const donor = node ? undefined : byStep.get(anchors.resolve(mergeOf(step)?.value));
    if (donor && old !== undefined && equalJson(recorded, donor.recorded)) return [];
    const holds = !donor && anchors.hold(node, old, recorded);
    const few = holds ? scalarEdits(node, old, recorded) : undefined;
    if (few) return few;
    const lost = anchors.lost;
    const edit = wholeEdit(step, recorded, text, (fresh) => anchors.relink(fresh, node, old, recorded));
    if (anchors.lost > lost) unshared.add(splice);
    return edit;
  });
  return { edits, unshared };
}
