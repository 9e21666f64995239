/** Where nodes are in the text of their file. */
import { isCollection, isNode, Pair } from "yaml";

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
