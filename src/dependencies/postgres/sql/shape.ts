import type { Token } from "../../../util/sql/tokens.js";

/** Stands for a value until the values are numbered. No statement can hold this character. */
const VALUE = "\0";

/** After these a sign is part of the number. */
const BEFORE_SIGN = new Set(["(", "[", ",", "and", "between", "then", "else", "select"]);

/** The text between one pair of brackets, or outside all of them. */
interface Group {
  opening: string;
  spaced: boolean;
  /** `IN (…)` and `ARRAY[…]`, where equal items count as one. */
  isList: boolean;
  items: string[];
  item: string;
  /** The rows so far, while a `VALUES` list is being read. */
  rows?: Set<string>;
}

/** Whether the token is a constant or a parameter. The `null` of `IS NULL` is neither. */
export function isValue(token: Token, previous: Token | undefined): boolean {
  if (token.kind === "string" || token.kind === "number" || token.kind === "parameter") return true;
  return /^(true|false|null)$/.test(token.code) && previous?.code !== "is" && previous?.code !== "not";
}

function isSign(token: Token, previous: Token | undefined, next: Token | undefined): boolean {
  if (token.code !== "-" || next?.kind !== "number") return false;
  return previous?.kind === "operator" || BEFORE_SIGN.has(previous?.code ?? "");
}

function append(group: Group, text: string, spaced: boolean): void {
  group.item += spaced && group.item ? ` ${text}` : text;
}

function contents({ items, item, isList }: Group): string {
  return (isList ? [...new Set([...items, item])] : [...items, item]).join(", ");
}

function close(group: Group, closing: string, parent: Group): void {
  const text = group.opening + contents(group) + closing;
  if (!parent.rows) append(parent, text, group.spaced);
  else if (!parent.rows.has(text)) parent.item += parent.rows.size > 0 ? `, ${text}` : ` ${text}`;
  parent.rows?.add(text);
}

/** The statement on one line, with no comment and a `$n` for each value. Lists of any length look alike. */
export function shapeOf(statement: Token[]): string {
  const outer: Group[] = [];
  let group: Group = { opening: "", spaced: false, isList: false, items: [], item: "" };
  const tokens = statement.map((token, index) => ({
    token,
    previous: statement[index - 1],
    next: statement[index + 1],
  }));
  let spaced = false;
  let signed = false;
  for (const { token, previous, next } of tokens) {
    if (!signed) spaced = previous !== undefined && previous.end < token.start;
    signed = isSign(token, previous, next);
    if (signed) continue;
    const parent = token.code === ")" || token.code === "]" ? outer.pop() : undefined;
    if (parent) {
      close(group, token.code, parent);
      group = parent;
    } else if (token.code === "(" || token.code === "[") {
      outer.push(group);
      const isList = previous?.code === "in" || previous?.code === "array" || (group.isList && token.code === "[");
      group = { opening: token.code, spaced, isList, items: [], item: "" };
    } else if (token.code !== ",") {
      group.rows = token.code === "values" ? new Set() : undefined;
      append(group, isValue(token, previous) ? VALUE : token.text, spaced);
    } else if (!group.rows?.size) {
      group.items.push(group.item);
      group.item = "";
    }
  }
  for (let parent = outer.pop(); parent; parent = outer.pop()) {
    close(group, "", parent);
    group = parent;
  }
  let count = 0;
  return contents(group).replaceAll(VALUE, () => `$${++count}`);
}
