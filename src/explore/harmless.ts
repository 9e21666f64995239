/** Which calls are sure to change nothing, and so may reach a server that firedrill did not start. */
import type { Asked } from "../model/call.js";
import { splitStatements, type Token, tokenize } from "../util/sql/tokens.js";
import { nameOfCall, nameOfStatement } from "./call-name.js";

/** What may stand before a parenthesis in a statement that only reads. Any other function may write. */
const READING = new RegExp(
  `^(${[
    "select|from|join|where|and|or|not|in|on|as|any|all|exists|values|using|over|filter|by|case|when|then|else|union|lateral",
    "array|row|cast|extract|coalesce|nullif|count|sum|min|max|avg|lower|upper|now|version|set_config|format_type",
    "current_(database|schemas?|setting|user|date|time|timestamp)|(array|string|jsonb?|jsonb?_object)_agg|to_jsonb?",
    "jsonb?_(build_(object|array)|array(agg|_length|_elements(_text)?)?|object(agg|_keys)?|each(_text)?|typeof|set)",
    "jsonb?_(extract(_path(_text)?)?|unquote|contains|strip_nulls|to_record(set)?|path_(exists|query(_array|_first)?))",
    "jsonb?_(pretty|value|query|exists|keys|length|valid|type|table|merge_(patch|preserve))",
    "pg_(is|get)_\\w+",
  ].join("|")})$`,
);

/** These begin like a statement that concerns only its own session, and reach beyond it. */
const BEYOND_THE_SESSION =
  /^(set (statement|default role|password|(.* )?(global|persist(_only)?) \w+)|reset (master|binary|slave|replica|persist|query)|start (?!transaction)|begin not|(commit|rollback) prepared)\b/;

/** The lexer is Postgres's. It misreads MySQL's escapes, comments (they do not nest, and one kind is run) and quoted names, and a sequence's step. */
const MISREAD = /\\['"]|#(?!>)|\/\*M?!|\/\*(?:(?!\*\/).)*?\/\*|`\s*\(|\bupdate\s*`|\bnext\s+value\b/is;

/** Redis's other `CLIENT` commands can end or pause everybody's connections. */
const OWN_CLIENT = /^(set(name|info)|getname|id|info|list|tracking\w*|caching|no-(evict|touch)|maint_notifications)$/i;

function onlyReads(statement: Token[]): boolean {
  const words = statement.filter(({ kind }) => kind === "word").map(({ code }) => code);
  if (nameOfStatement(statement).isWrite || BEYOND_THE_SESSION.test(words.join(" "))) return false;
  return statement.every(({ kind, code }, index) => {
    const isCalled = (kind === "word" || kind === "quoted") && statement[index + 1]?.code === "(";
    if (!isCalled) return !["into", "insert", "delete", "merge"].includes(code);
    return READING.test(code) && (statement[index - 1]?.code !== "." || statement[index - 2]?.code === "pg_catalog");
  });
}

export function isHarmless(asked: Asked): boolean {
  if (asked.kind === "command" && /^client$/i.test(asked.name)) return OWN_CLIENT.test(asked.args[0] ?? "");
  if (asked.kind !== "sql" || asked.sql === undefined) return !nameOfCall(asked, false).isWrite;
  // A call is named by its start alone, and a write may follow a long list of values.
  return !MISREAD.test(asked.sql) && splitStatements(tokenize(asked.sql)).every(onlyReads);
}
