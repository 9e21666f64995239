/** Finds the nodes of a document that is to be edited, and where they are in its text. */
import { isCollection, isMap, isNode, isScalar, isSeq, Pair } from "yaml";

/** The entry of a mapping whose key was typed as `key`. */
export function pairOf(node: unknown, key: string): Pair | undefined {
  return isMap(node) ? node.items.find((pair) => isScalar(pair.key) && pair.key.source === key) : undefined;
}

/** The `<<` entry of a mapping. In quotes it is an ordinary key. */
export function mergeOf(node: unknown): Pair | undefined {
  const pair = pairOf(node, "<<");
  return isScalar(pair?.key) && pair.key.type === "PLAIN" ? pair : undefined;
}

/** What a `<<` entry merges in: one node, or a list of them. */
export function sourcesOf({ value }: Pair): unknown[] {
  return isSeq(value) ? value.items : [value];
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
