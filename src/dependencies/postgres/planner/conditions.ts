/** Reads the expressions in a plan, where Postgres puts brackets around every operation. */
import { meaningOf, type Token, tokenize } from "../../../util/sql/tokens.js";

export interface Condition {
  left: Token[];
  /** As the plan spells it (`=`, `~~`), or `is null`, `is not null`, or `boolean` for a value that stands alone. */
  operator: string;
  right: Token[];
}

/** The positions of the tokens that are inside no brackets. */
function outermost(tokens: Token[]): number[] {
  let depth = 0;
  return tokens.flatMap(({ code }, index) => {
    if (code === "(" || code === "[") depth++;
    else if (code === ")" || code === "]") depth--;
    else if (depth === 0) return index;
    return [];
  });
}

function split(tokens: Token[]): Condition[] {
  const outer = outermost(tokens);
  if (outer.length === 0) return tokens.length > 2 ? split(tokens.slice(1, -1)) : [];
  const joints = outer.filter((index) => /^(and|or)$/.test(tokens[index]?.code ?? ""));
  if (joints.length > 0)
    return [-1, ...joints].flatMap((joint, index) => split(tokens.slice(joint + 1, joints[index])));
  const at = outer.find((index) => tokens[index]?.kind === "operator" || tokens[index]?.code === "is");
  if (at === undefined) return [{ left: tokens.filter(({ code }) => code !== "not"), operator: "boolean", right: [] }];
  const [left, right] = [tokens.slice(0, at), tokens.slice(at + 1)];
  const operator = tokens[at]?.code ?? "";
  if (operator === "is") return [{ left, operator: ["is", ...right.map(({ code }) => code)].join(" "), right: [] }];
  const constant = right.length === 1 && /^(true|false)$/.test(right[0]?.code ?? "");
  return [{ left, operator: constant ? "boolean" : operator, right }];
}

/** The comparisons in an expression, whatever joins them. */
export function conditionsIn(expression: string | undefined): Condition[] {
  return split(tokenize(expression ?? ""));
}

/** The names that qualify columns in the operand. That of a function or a type is none. */
export function aliasesIn(operand: Token[]): string[] {
  const qualifies = (index: number): boolean =>
    operand[index + 1]?.code === "." && operand[index + 3]?.code !== "(" && operand[index - 1]?.code !== "::";
  return operand.filter((_, index) => qualifies(index)).map(meaningOf);
}

/** The operand as an index would spell it: without `alias.` before its columns. */
export function unqualified(operand: Token[], alias: string | undefined): string {
  const isAlias = (index: number): boolean => {
    const token = operand[index];
    return token !== undefined && meaningOf(token) === alias && operand[index + 1]?.code === ".";
  };
  const pieces = operand.map((token, index) => {
    const space = index > 0 && (operand[index - 1]?.end ?? 0) < token.start ? " " : "";
    return isAlias(index) || isAlias(index - 1) ? space : space + token.text;
  });
  return pieces.join("");
}
