/** Puts a step's `recorded` into its file's text, and leaves every other byte alone. */
import { isMap, isNode, isScalar, Pair, Scalar, YAMLMap } from "yaml";
import type { Json, JsonPath } from "../model/json.js";
import { writeYaml } from "./write-yaml.js";
import type { YamlSource } from "./yaml-source.js";

interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Where a node's own text ends, before any comment or blank line that follows it. */
function contentEnd(node: unknown, text: string): number {
  if (node instanceof Pair) return contentEnd(isNode(node.value) ? node.value : node.key, text);
  if (!isNode(node)) return 0;
  if ("items" in node && !node.flow) return contentEnd(node.items.at(-1), text);
  const end = node.range?.[1] ?? 0;
  return text[end - 1] === "\n" ? end - 1 : end;
}

function endOfLine(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

function editFor(step: YAMLMap, recorded: Json, text: string): Edit {
  const pair = step.items.find(({ key }) => isScalar(key) && key.value === "recorded");
  const keyStart = (isNode(pair?.key) ? pair.key.range?.[0] : undefined) ?? 0;
  const end = contentEnd(pair ?? step.items.at(-1), text);
  if (step.flow) {
    const inline = `recorded: ${writeYaml(recorded, { flow: true }).trimEnd()}`;
    return pair ? { start: keyStart, end, text: inline } : { start: end, end, text: `, ${inline}` };
  }

  const firstKey = step.items[0]?.key;
  const start = (isNode(firstKey) ? firstKey.range?.[0] : undefined) ?? 0;
  const indent = " ".repeat(start - text.lastIndexOf("\n", start - 1) - 1);
  // Comments after the last line stay where they are in the text, so the new node must not carry them too.
  const old = new YAMLMap();
  if (isMap(pair?.value)) old.set(new Scalar("recorded"), withoutTrailingComments(pair.value.clone() as YAMLMap));
  const block = writeYaml({ recorded }, { old, blockLevels: 2 })
    .slice(0, -1)
    .replace(/\n(?!\n)/g, `\n${indent}`);
  const lineEnd = endOfLine(text, end);
  return pair
    ? { start: keyStart, end: lineEnd, text: block }
    : { start: lineEnd, end: lineEnd, text: `\n${indent}${block}` };
}

function withoutTrailingComments<T>(node: T): T {
  if (isNode(node) && "items" in node && !node.flow) {
    node.comment = undefined;
    const last: unknown = node.items.at(-1);
    withoutTrailingComments(last instanceof Pair ? last.value : last);
  } else if (isNode(node)) {
    node.comment = node.comment?.split("\n")[0];
  }
  return node;
}

/** The file's text with each recording in the step at its path. */
export function spliceRecordings(source: YamlSource, recordings: { path: JsonPath; recorded: Json }[]): string {
  // Steps that share a node through an alias get one edit; the caller's check finds out if that is not enough.
  const byStep = new Map(recordings.map(({ path, recorded }) => [source.node(path), recorded]));
  const edits = [...byStep].flatMap(([step, recorded]) => (isMap(step) ? editFor(step, recorded, source.text) : []));
  let done = 0;
  const pieces = edits
    .sort((a, b) => a.start - b.start)
    .map(({ start, end, text }) => {
      const piece = source.text.slice(done, start) + text;
      done = end;
      return piece;
    });
  return pieces.join("") + source.text.slice(done);
}
