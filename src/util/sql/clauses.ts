/** Cuts a statement into its clauses. It is one that the server accepted, so nothing here checks its grammar. */
import { inside, keywordAt, type Node, nameOf, pathAt, splitAt } from "./tree.js";

export interface Clause {
  /** `from` for each table that is read, however it is joined, and `target` for one that is written. */
  keyword: string;
  nodes: Node[];
}

export const SET_OPERATIONS = ["union", "intersect", "except"];

const RESERVED = /^(select|where|having|window|limit|offset|fetch|for|returning|do)$/;

/** What can stand between a table and the next clause without being its alias. */
const NO_ALIAS = /^(left|right|full|inner|cross|natural|tablesample|with|default|overriding)$/;

export function isStatement(nodes: Node[]): boolean {
  const [first, second] = nodes;
  const inner = inside(first);
  if (!inner) return /^(select|with|table)$/.test(first?.code ?? "") || (first?.code === "values" && !!inside(second));
  return (
    (!second || [...SET_OPERATIONS, "order", "limit", "offset", "fetch"].includes(second.code)) && isStatement(inner)
  );
}

/** The keyword of the clause that starts at `index`, if one does. */
function opening(nodes: Node[], index: number, current: string): string | undefined {
  const word = keywordAt(nodes, index);
  const [before, after] = [nodes[index - 1]?.code, nodes[index + 1]];
  if (RESERVED.test(word)) return word;
  switch (word) {
    case "update":
      return index === 0 ? "target" : undefined;
    case "into":
      return before === "insert" || before === "merge" ? "target" : word;
    case "from":
      if (before === "distinct" || before === "rows") return undefined;
      return before === "delete" && index === 1 ? "target" : word;
    case "join":
    case "table":
      return "from";
    case ",":
      return /^(from|on|using)$/.test(current) ? "from" : undefined;
    case "using":
      if (current === "target") return "from";
      return /^(from|on|using)$/.test(current) ? word : undefined;
    case "on":
      if (before === "distinct") return undefined;
      return after?.code === "conflict" && nodes[index + 2]?.code !== "." ? "conflict" : word;
    case "group":
    case "order":
      return after?.code === "by" ? word : undefined;
    case "set":
    case "values":
      return current === "target" || index === 0 ? word : undefined;
    case "when":
      return after?.code === "matched" || nodes[index + 2]?.code === "matched" ? word : undefined;
    default:
      return undefined;
  }
}

/** Of a statement with no `WITH` and no `UNION`. Joins in brackets are listed like the others. */
export function clausesOf(nodes: Node[], first = ""): Clause[] {
  let current: Clause = { keyword: first, nodes: [] };
  const clauses = [current];
  for (const [index, node] of nodes.entries()) {
    const keyword = opening(nodes, index, current.keyword);
    if (keyword === undefined) current.nodes.push(node);
    else {
      current = { keyword, nodes: [] };
      clauses.push(current);
    }
  }
  return clauses.flatMap((clause) => {
    const joins = clause.keyword === "from" && inside(clause.nodes[0]);
    return joins && !isStatement(joins) ? clausesOf(joins, "from") : clause;
  });
}

function namesIn(list: Node | undefined): string[] {
  return inside(list)?.flatMap((node) => nameOf(node) ?? []) ?? [];
}

/** One item of a `FROM`, or the table that is written. */
export interface FromItem {
  /** Empty for a subquery. */
  path: string[];
  /** A subquery, or the arguments of a function. */
  bracketed?: Node[];
  lateral: boolean;
  alias?: string;
  /** New names for its first columns. */
  renames: string[];
}

export function fromItemOf({ keyword, nodes }: Clause): FromItem {
  const lateral = nodes[0]?.code === "lateral";
  const { path, end } = pathAt(nodes, lateral || nodes[0]?.code === "only" ? 1 : 0);
  if (keyword === "target") {
    return { path, lateral, alias: nameOf(nodes[nodes[end]?.code === "as" ? end + 1 : end]), renames: [] };
  }
  const bracketed = inside(nodes[end]);
  const rest = nodes.slice(bracketed ? end + 1 : end);
  const at = rest.findIndex(({ code }) => code === "as") + 1;
  const alias = at === 0 && NO_ALIAS.test(rest[0]?.code ?? "") ? undefined : nameOf(rest[at]);
  return { path, bracketed, lateral, alias, renames: alias === undefined ? [] : namesIn(rest[at + 1]) };
}

export interface Cte {
  name: string;
  renames: string[];
  body: Node[];
}

/** The statement's `WITH` list, and what follows it. */
export function splitWith(nodes: Node[]): { ctes: Cte[]; recursive: boolean; main: Node[] } {
  if (nodes[0]?.code !== "with") return { ctes: [], recursive: false, main: nodes };
  const recursive = nodes[1]?.code === "recursive";
  const isBody = (node: Node | undefined, before: Node | undefined): boolean =>
    !!inside(node) && (before?.code === "as" || before?.code === "materialized");
  const end = nodes.findIndex(
    ({ code }, index) =>
      /^(select|insert|update|delete|merge|table)$/.test(code) ||
      (code !== "," && code !== "search" && code !== "cycle" && isBody(nodes[index - 1], nodes[index - 2])),
  );
  const ctes = splitAt(nodes.slice(recursive ? 2 : 1, end), ",").flatMap((item) => {
    const body = inside(item.find((node, index) => isBody(node, item[index - 1])));
    return body ? { name: nameOf(item[0]) ?? "", renames: namesIn(item[1]), body } : [];
  });
  return { ctes, recursive, main: nodes.slice(end) };
}
