/** Guesses at an index for a scan, the most fitting first. Each is tried before it is suggested. */
import { tokenize } from "../../../util/sql/tokens.js";
import { aliasesIn, conditionsIn, unqualified } from "./conditions.js";
import { nodesOf, type PlanNode } from "./plan.js";

interface Key {
  text: string;
  operator: string;
}

const NAME = String.raw`(?:[\w$]+|"(?:[^"]|"")*")`;
const COLUMN = new RegExp(`^${NAME}$`);
/** How a plan shows a varchar column that is compared with text. */
const AS_TEXT = new RegExp(String.raw`\((${NAME})\)::text\b(?!\[)`, "g");

const RANGES = ["<", "<=", ">", ">="];

function asKey(expression: string): string {
  return COLUMN.test(expression) || /^[\w.]*\(.*\)$/.test(expression) ? expression : `(${expression})`;
}

/** The operands that are made of this table's columns alone. */
function keysIn(expressions: (string | undefined)[], alias: string | undefined): Key[] {
  const keys = expressions
    .flatMap(conditionsIn)
    .flatMap(({ left, operator, right }) =>
      [left, right]
        .filter((operand) => aliasesIn(operand).length > 0 && aliasesIn(operand).every((name) => name === alias))
        .map((operand) => ({ text: unqualified(operand, alias), operator })),
    );
  return keys.filter((key, index) => keys.findIndex(({ text }) => text === key.text) === index);
}

/** The sort beneath a `DISTINCT` is by every column that is selected, and no index should hold them all. */
function sortKeys(plan: PlanNode, alias: string | undefined): string[] {
  const first = nodesOf(plan).find((node) => node["Sort Key"] || node["Node Type"] === "Unique");
  const written = first?.["Sort Key"] ?? [];
  const keys = written.map(tokenize).filter((key) => aliasesIn(key).every((name) => name === alias));
  // An index can be read backwards.
  const backwards = written.every((key) => key.endsWith(" DESC"));
  return keys.map((key) => unqualified(key, alias)).map((key) => (backwards ? key.slice(0, -" DESC".length) : key));
}

function forOne({ text, operator }: Key): string[] {
  const key = asKey(text);
  if (operator === "~~") return [`(${key} text_pattern_ops)`, `USING gin (${key} gin_trgm_ops)`];
  if (/^(~~\*|~\*?)$/.test(operator)) return [`USING gin (${key} gin_trgm_ops)`];
  if (/^(@>|<@|&&|@@|@\?|\?[|&]?)$/.test(operator)) return [`USING gin (${key})`, `USING gist (${key})`];
  return operator === "=" || RANGES.includes(operator) ? [`(${key})`] : [];
}

/**
 * What follows `CREATE INDEX ON table`. A candidate is several indexes where the query has an OR. `sorted` is a plan of
 * the same query that takes its order from no index.
 */
export function candidatesFor(scan: PlanNode, plan: PlanNode, sorted: PlanNode): string[][] {
  const filters = keysIn([scan.Filter, scan["Index Cond"] ?? scan["Recheck Cond"]], scan.Alias);
  const joins = nodesOf(plan).flatMap((node) => (node === scan ? [] : [node["Join Filter"], node["Index Cond"]]));
  const having = (...operators: string[]): Key[] => filters.filter(({ operator }) => operators.includes(operator));
  const equal = having("=").map(({ text }) => asKey(text));
  const ranged = having(...RANGES).map(({ text }) => asKey(text));
  const order = ranged.length > 0 ? ranged.slice(0, 1) : sortKeys(sorted, scan.Alias);
  const together = [...new Set([...equal, ...order])].join(", ");
  const broad = having("is null", "is not null", "boolean");

  const singles = [
    ...(together ? [`(${together})`] : []),
    ...[...filters, ...keysIn(joins, scan.Alias)].flatMap(forOne),
    ...(broad.length > 0 && scan.Filter ? [partial(together || asKey(broad[0]?.text ?? ""), scan)] : []),
  ];
  const candidates = [...singles.map((single) => [single]), filters.flatMap((key) => forOne(key).slice(0, 1))];
  const spellings = candidates.flatMap((indexes) => [indexes.map(withoutTextCasts), indexes]);
  const distinct = new Map(spellings.filter(({ length }) => length > 0).map((indexes) => [indexes.join(), indexes]));
  return [...distinct.values()];
}

/** For filters such as `deleted_at IS NULL`, which hold no value. */
function partial(keys: string, scan: PlanNode): string {
  const tests = conditionsIn(scan.Filter).flatMap(({ left, operator }) => {
    const operand = unqualified(left, scan.Alias);
    if (operator.startsWith("is ")) return `${operand} ${operator.toUpperCase()}`;
    return operator === "boolean" ? operand : [];
  });
  return `(${keys}) WHERE ${tests.join(" AND ")}`;
}

function withoutTextCasts(index: string): string {
  return index.replace(AS_TEXT, "$1").replace(new RegExp(String.raw`(?<=\(|, )\((${NAME})\)`, "g"), "$1");
}
