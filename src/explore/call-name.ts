/** A call in the few words by which a report and a `fail` step name it. They outlast most edits to the statement. */
import { isRepeatable } from "../criteria/answers.js";
import { routeOf } from "../effects/places.js";
import type { Asked } from "../model/call.js";
import type { SeenCall } from "../model/explore.js";
import { meaningOf, splitStatements, type Token, tokenize } from "../util/sql/tokens.js";

/** Enough of a long statement to reach the table behind its columns. */
const READ_LENGTH = 20_000;

/** Of a simple query that holds several. */
const NAMED_STATEMENTS = 3;

/** The first words of statements, and the commands of Redis and MongoDB, that change nothing. */
const READS =
  /^(select|show|set|begin|start|commit|end|rollback|savepoint|release|deallocate|discard|reset|fetch|close|declare|ping)$/i;
const READ_COMMANDS =
  /^(m?get|h(m?get|getall|exists|keys|vals|len)|exists|p?ttl|type|s(members|ismember|card)|l(range|len|index)|z(range\w*|revrange\w*|score|card|count|rank)|[hsz]?scan|keys|ping|info|select|client|find|count|distinct|getmore)$/i;

/** Before these, `UPDATE` is part of a lock or of an upsert. */
const NOT_A_STATEMENT = ["for", "do", "key", "then", "on"];

const OBJECT_WORD: Record<string, string> = { insert: "into", merge: "into", delete: "from", update: "" };

export type NamedCall = Pick<SeenCall, "call" | "isWrite" | "tables">;

/** The table that the tokens begin with, without its schema. MySQL's backticks are marks to this lexer. */
function tableAt(tokens: Token[]): string | undefined {
  const parts = tokens.filter(({ code }) => code !== "`" && code !== "only");
  const last = parts.findIndex((_, index) => index % 2 === 0 && parts[index + 1]?.code !== ".");
  const token = parts[last];
  return token && (token.kind === "word" || token.kind === "quoted") ? meaningOf(token) : undefined;
}

function writesIn(tokens: Token[]): { words: string; table: string }[] {
  return tokens.flatMap(({ code }, index) => {
    const object = Object.hasOwn(OBJECT_WORD, code) ? OBJECT_WORD[code] : undefined;
    if (object === undefined || NOT_A_STATEMENT.includes(tokens[index - 1]?.code ?? "")) return [];
    if (object !== "" && tokens[index + 1]?.code !== object) return [];
    const start = index + (object === "" ? 1 : 2);
    const table = tableAt(tokens.slice(start, start + 10));
    return table ? { words: `${code} ${object}`.trim().toUpperCase(), table } : [];
  });
}

export function nameOfStatement(tokens: Token[]): NamedCall {
  const first = tokens.find(({ kind }) => kind === "word")?.code ?? "";
  const writes = ["create", "alter", "grant", "revoke"].includes(first) ? [] : writesIn(tokens);
  const [write] = writes;
  if (write) return { call: `${write.words} ${write.table}`, isWrite: true, tables: writes.map(({ table }) => table) };
  const isQuery = first === "select" || first === "with";
  const source = tokens
    .flatMap(({ code }, index) =>
      isQuery && code === "from" ? (tableAt(tokens.slice(index + 1, index + 11)) ?? []) : [],
    )
    .at(0);
  const toSavepoint = first === "rollback" && tokens.some(({ code }) => code === "to");
  const words = isQuery ? `SELECT${source ? ` FROM ${source}` : ""}` : first.replace(/^start$/, "begin").toUpperCase();
  return { call: toSavepoint ? "ROLLBACK TO" : words, isWrite: !isQuery && !READS.test(first), tables: [] };
}

export function nameOfCall(asked: Asked, isProgram: boolean): NamedCall {
  if (asked.kind === "http") return { call: routeOf(asked), isWrite: !isRepeatable(asked), tables: [] };
  if (asked.kind === "mail") return { call: "MAIL", isWrite: true, tables: [] };
  if (asked.kind === "command")
    return { call: asked.name, isWrite: asked.isWrite ?? (isProgram || !READ_COMMANDS.test(asked.name)), tables: [] };
  if (asked.sql === undefined) return { call: "a long statement", isWrite: true, tables: [] };
  const statements = splitStatements(tokenize(asked.sql.slice(0, READ_LENGTH))).map(nameOfStatement);
  const names = statements.slice(0, NAMED_STATEMENTS).map(({ call }) => call);
  return {
    call: names.join("; ") || "an empty query",
    isWrite: statements.some(({ isWrite }) => isWrite),
    tables: statements.flatMap(({ tables }) => tables),
  };
}

/** Whether the call changes a schema, which no restore undoes. */
export function changesSchema({ call }: Pick<SeenCall, "call">): boolean {
  return /(^|; )(CREATE|ALTER|DROP|REFRESH)\b/.test(call);
}
