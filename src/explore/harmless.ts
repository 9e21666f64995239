/** Which calls are sure to change nothing, and so may reach a server that firedrill did not start. */
import type { Asked } from "../model/call.js";
import { splitStatements, tokenize } from "../util/sql/tokens.js";
import { nameOfCall, nameOfStatement } from "./call-name.js";

/** What may stand before a parenthesis in a statement that only reads. Any other function may write. */
const READING =
  /^(select|from|join|where|and|or|not|in|on|as|any|all|exists|values|using|over|filter|by|case|when|then|else|union|lateral|array|row|cast|extract|coalesce|nullif|count|sum|min|max|avg|lower|upper|now|version|current_\w+|set_config|format_type|\w+_agg|to_json\w*|jsonb?_\w+|pg_(is|get)_\w+)$/;

export function isHarmless(asked: Asked): boolean {
  if (asked.kind !== "sql" || asked.sql === undefined) return !nameOfCall(asked, false).isWrite;
  // A call is named by its start alone, and a write may follow a long list of values.
  const tokens = tokenize(asked.sql);
  if (splitStatements(tokens).some((statement) => nameOfStatement(statement).isWrite)) return false;
  return tokens.every(({ kind, code }, index) => {
    const isCalled = (kind === "word" || kind === "quoted") && tokens[index + 1]?.code === "(";
    return isCalled ? READING.test(code) : !["into", "insert", "delete", "merge"].includes(code);
  });
}
