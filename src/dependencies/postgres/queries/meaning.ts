/** Sorts statements by what the tap has to do about them. */

import { isHuge } from "../../../util/sql/limits.js";
import { meaningOf, splitStatements, type Token, tokenize } from "../../../util/sql/tokens.js";
import { isValue, shapeOf } from "../sql/shape.js";
import { type SettingChange, settingChanges } from "./settings.js";

export interface TableQuery {
  kind: "query";
  sql: string;
  shape: string;
  /** The `traitOf` each value that is written in the text. */
  traits: string;
  /** An `INSERT … VALUES`, which reads no table and so needs no plan. */
  onlyInserts: boolean;
}

export type Meaning = TableQuery | SettingChange | { kind: "schema" | "end" };

/** Text with none of these words has no meaning to the tap. So `SELECT 1` costs one search. */
const KEYWORDS =
  /\b(from|insert|update|merge|table|set|set_config|reset|discard|commit|rollback|end|abort|create|alter|drop|do|call)\b/i;

/**
 * As much of a value as may change a plan: a null, a leading wildcard, a number too large for a limit, or a word or
 * digit that a partial index could name. Executions whose values have the same traits share a verdict.
 */
export function traitOf(value: string | Buffer | null): string {
  if (value === null) return "(null)";
  const start = typeof value === "string" ? value.slice(0, 25) : value.toString("latin1", 0, 25);
  if (/^(?:[a-z_]{0,24}|\d|\0{0,7}[^ -\uffff])$/i.test(start)) return start;
  return (/^[%_^]/.test(start) ? start.slice(0, 1) : "(other)") + (isHuge(value) ? "(huge)" : "");
}

function tableQuery(text: string, tokens: Token[]): TableQuery[] {
  const has = (code: string): boolean => tokens.some((token) => token.code === code);
  const [first] = tokens;
  if (!first || ((first.code === "select" || first.code === "(") && !has("from"))) return [];
  const values = tokens.filter((token, index) => token.kind !== "parameter" && isValue(token, tokens[index - 1]));
  return [
    {
      kind: "query",
      sql: text.slice(first.start, tokens.at(-1)?.end),
      shape: shapeOf(tokens),
      traits: values.map((token) => traitOf(meaningOf(token))).join(),
      onlyInserts: first.code === "insert" && !has("select") && !has("table"),
    },
  ];
}

function meaningsOfOne(text: string, tokens: Token[]): Meaning[] {
  const changes = settingChanges(tokens);
  if (changes.length > 0) return changes;
  const first = tokens[0]?.code ?? "";
  if (/^(select|with|insert|update|delete|merge|table|\()$/.test(first)) return tableQuery(text, tokens);
  if (first === "declare") return tableQuery(text, tokens.slice(tokens.findIndex(({ code }) => code === "for") + 1));
  if (/^(create|alter|drop|do|call)$/.test(first)) return [{ kind: "schema" }];
  const ends = /^(commit|rollback|end|abort)$/.test(first) && !tokens.some(({ code }) => code === "to");
  return ends ? [{ kind: "end" }] : [];
}

export function meaningsOf(text: string): Meaning[] {
  if (!KEYWORDS.test(text)) return [];
  return splitStatements(tokenize(text)).flatMap((tokens) => meaningsOfOne(text, tokens));
}
