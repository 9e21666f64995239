/** How many rows a statement's `LIMIT` lets through, with the values that it was sent with. */
import { outlineOf } from "./outline.js";
import { applyEdits, meaningOf, type Token } from "./tokens.js";
import { inside, keywordAt, type Node, splitAt, treeOf } from "./tree.js";

/** One row, a page of them, or all: null, or a number that is only there to mean "no limit". */
export type LimitSize = "1" | "n" | "all";

/** Text as a string, binary as bytes. */
type Value = string | Buffer | null;

const LARGEST_PAGE = 50_000;

/** NaN for what is no number. */
function numberIn(value: Value): number {
  if (value === null) return Number.POSITIVE_INFINITY;
  if (typeof value === "string") return /^\d[\w.+]{0,30}$/.test(value) ? Number(value.replaceAll("_", "")) : Number.NaN;
  if (value.length === 8) return Number(value.readBigInt64BE());
  return value.length === 2 || value.length === 4 ? value.readIntBE(0, value.length) : Number.NaN;
}

export function isHuge(value: Value): boolean {
  return numberIn(value) > LARGEST_PAGE;
}

/** Of the operand that `nodes` start with. Null is infinite, and NaN stands for what takes the server to work out. */
function countOf(nodes: Node[], values: Value[]): number {
  const [first, second] = nodes;
  const end = nodes.findIndex(({ code }) => /^(offset|for|rows?|union|intersect|except)$/.test(code));
  // To fetch one more than a page shows whether there is another.
  const isWorkedOut = nodes
    .slice(0, end < 0 ? undefined : end)
    .some(({ kind, code }) => kind === "operator" && code !== "+");
  if (!first || isWorkedOut) return Number.NaN;
  if (first.kind === "group") return countOf(first.nodes, values);
  if (first.code === "null" || first.code === "all") return Number.POSITIVE_INFINITY;
  if (first.kind === "number" || first.kind === "string") return numberIn(meaningOf(first));
  if (first.kind === "parameter") {
    const value = values[Number(first.text.slice(1)) - 1];
    return value === undefined ? Number.NaN : numberIn(value);
  }
  const counts = splitAt(inside(second) ?? [], ",").map((operand) => countOf(operand, values));
  const [count = Number.NaN, other] = counts;
  if (first.code === "cast") return count;
  if (first.code === "least") return Math.min(...counts);
  if (first.code === "nullif") return count === other ? Number.POSITIVE_INFINITY : count;
  if (first.code === "coalesce") return counts.find((each) => each !== Number.POSITIVE_INFINITY) ?? count;
  return Number.NaN;
}

interface Limit {
  keyword: Token;
  count: number;
}

function limitsIn(nodes: Node[], values: Value[]): Limit[] {
  return nodes.flatMap((node, index): Limit[] => {
    if (node.kind === "group") return limitsIn(node.nodes, values);
    const word = keywordAt(nodes, index);
    if (word !== "limit" && word !== "fetch") return [];
    const operand = nodes.slice(index + (word === "fetch" ? 2 : 1));
    return [{ keyword: node, count: /^rows?$/.test(operand[0]?.code ?? "") ? 1 : countOf(operand, values) }];
  });
}

/** Whether any limit in it, in a subquery too, lets all rows through. */
export function hasVoidLimit(sql: string, values: Value[]): boolean {
  return limitsIn(treeOf(sql), values).some(({ count }) => count > LARGEST_PAGE);
}

/** Unset for a statement whose outline has no limit. */
export function limitSizeOf(sql: string, values: Value[]): LimitSize | undefined {
  if (!/limit|fetch/i.test(sql) || !outlineOf(sql).limit) return undefined;
  const limits = limitsIn(treeOf(sql), values);
  const isLimitedWithout = (isLeftOut: (count: number) => boolean): boolean => {
    const edits = limits.flatMap(({ keyword, count }) => (isLeftOut(count) ? { ...keyword, text: "offset" } : []));
    return outlineOf(applyEdits(sql, edits)).limit;
  };
  if (!isLimitedWithout((count) => count > LARGEST_PAGE)) return "all";
  return isLimitedWithout((count) => count > LARGEST_PAGE || count === 1) ? "n" : "1";
}
