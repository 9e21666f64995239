/** A statement's tokens, with each pair of brackets as one node. */
import { meaningOf, type Token, tokenize } from "./tokens.js";

export interface Group {
  kind: "group";
  code: "()";
  opening: string;
  nodes: Node[];
}

export type Node = Token | Group;

/** Brackets deeper than this stay flat, so that no statement can overflow the stack of a reader. */
const DEEPEST = 200;

export function treeOf(sql: string): Node[] {
  const root: Node[] = [];
  const open: Node[][] = [];
  for (const token of tokenize(sql)) {
    const current = open.at(-1) ?? root;
    if (token.code === ")" || token.code === "]") open.pop();
    else if (token.code !== "(" && token.code !== "[") current.push(token);
    else if (open.length >= DEEPEST) open.push(current);
    else {
      const nodes: Node[] = [];
      current.push({ kind: "group", code: "()", opening: token.code, nodes });
      open.push(nodes);
    }
  }
  return root;
}

/** What is between the node's brackets, if it has any. */
export function inside(node: Node | undefined): Node[] | undefined {
  return node?.kind === "group" ? node.nodes : undefined;
}

/** What the node names, if it is a word or a quoted identifier. */
export function nameOf(node: Node | undefined): string | undefined {
  return node?.kind === "word" || node?.kind === "quoted" ? meaningOf(node) : undefined;
}

/** The parts of the dotted name that starts at `index`, and the position after it. */
export function pathAt(nodes: Node[], index: number): { path: string[]; end: number } {
  const path: string[] = [];
  let end = index;
  for (let name = nameOf(nodes[end]); name !== undefined; name = nameOf(nodes[end + 1])) {
    end += path.length > 0 ? 2 : 1;
    path.push(name);
    if (nodes[end]?.code !== ".") break;
  }
  return { path, end };
}

/** Any word can follow `.` or `AS` as a name, so there it is no keyword. */
export function keywordAt(nodes: Node[], index: number): string {
  const before = nodes[index - 1]?.code;
  return before === "." || before === "as" ? "" : (nodes[index]?.code ?? "");
}

export function splitAt(nodes: Node[], ...separators: string[]): Node[][] {
  const parts: Node[][] = [[]];
  for (const [index, node] of nodes.entries()) {
    if (separators.includes(keywordAt(nodes, index))) parts.push([]);
    else parts.at(-1)?.push(node);
  }
  return parts;
}
