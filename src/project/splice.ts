/**
 * Puts a step's `recorded` into its file's text, and leaves every other byte alone. The parser here, which is slow but
 * keeps comments, only says where things are: what the result means is checked by reading it as any file is read.
 */

import { isAlias, isMap, isScalar, isSeq, parseDocument } from "yaml";
import { equalJson, isObject, type Json, type JsonPath } from "../util/json.js";
import type { Edit } from "./file-text.js";
import { wholeEdit } from "./whole-recording.js";
import { writeYaml } from "./write-yaml.js";
import { Anchors } from "./yaml-anchors.js";
import { mergeOf, pairOf, sourcesOf, startOf } from "./yaml-nodes.js";

export interface Splice {
  /** Of the step. */
  path: JsonPath;
  old: Json | undefined;
  recorded: Json;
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
    if (!isOneLine || node.tag) return undefined;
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
    const merge = node ? undefined : mergeOf(step);
    const [donor] = (merge ? sourcesOf(merge) : []).flatMap((source) => byStep.get(anchors.resolve(source)) ?? []);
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
