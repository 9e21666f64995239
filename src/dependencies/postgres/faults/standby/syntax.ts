/** Where a name stands in a statement. An index of -1 means that there is no such place. */
import { meaningOf, type Token } from "../../../../util/sql/tokens.js";

/** The words that may follow a table which has no alias. */
const AFTER_TABLE =
  /^(where|group|having|window|order|limit|offset|fetch|for|union|intersect|except|join|inner|left|right|full|cross|natural|on|using|with)$/;

/** The words that begin a list, so that the nearest one says what a comma parts. */
const CLAUSE = /^(select|from|by|values|window|with)$/;

/** Where the name begins, with its schema. One in a schema of the user's is no built-in. */
export function startOfBuiltIn(statement: Token[], index: number): number {
  if (statement[index - 1]?.code !== ".") return index;
  const schema = statement[index - 2];
  return schema && meaningOf(schema) === "pg_catalog" ? index - 2 : -1;
}

const nesting = (token: Token | undefined): number => ({ "(": 1, "[": 1, ")": -1, "]": -1 })[token?.text ?? ""] ?? 0;

export function closingOf(statement: Token[], opening: number): number {
  for (let index = opening, depth = 0; index < statement.length; index++) {
    depth += nesting(statement[index]);
    if (depth === 0) return index;
  }
  return -1;
}

/** The words before this place and within the same brackets that begin a list, nearest first. */
function clausesBefore(statement: Token[], place: number): string[] {
  const clauses: string[] = [];
  for (let index = place - 1, depth = 0; index >= 0 && depth <= 0; index--) {
    depth += nesting(statement[index]);
    const code = statement[index]?.code ?? "";
    const isComparison = code === "from" && statement[index - 1]?.code === "distinct";
    if (depth === 0 && CLAUSE.test(code) && !isComparison) clauses.push(code);
  }
  return clauses;
}

/** Whether what begins here is read as a table. The FROM of `extract(… FROM …)` follows no SELECT. */
export function isTable(statement: Token[], index: number): boolean {
  const before = statement[index - 1]?.code ?? "";
  if (before === "join" || before === "lateral") return true;
  if (before !== "," && (before !== "from" || statement[index - 2]?.code === "distinct")) return false;
  const [nearest, outer] = clausesBefore(statement, index);
  return nearest === "from" && outer === "select";
}

/** Whether the table that ends here is given a name. */
export function isAliased(statement: Token[], last: number): boolean {
  const next = statement[last + 1];
  return next?.kind === "quoted" || (next?.kind === "word" && !AFTER_TABLE.test(next.code));
}
