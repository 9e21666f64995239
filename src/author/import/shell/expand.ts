/** From a word of a script to the arguments that a shell makes of it. Patterns of file names stay as they are. */
import type { HereDoc, ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash";
import { isCredential } from "../../draft/credentials.js";
import { markFor } from "../../marks.js";

export interface Surroundings {
  /** What the script has set. A variable that is no array has one item. */
  variables: Map<string, string[]>;
  outputOf(script: ParsedScript): string;
  calculate(expression: string): void;
}

/** Ends one argument and starts the next. */
const BREAK = null;

type Piece = string | typeof BREAK;

function itemsOf(name: string, { variables }: Surroundings): string[] {
  const set = variables.get(name === "*" ? "@" : name);
  if (set) return set;
  if (/^\d+$/.test(name) && variables.has("@")) return variables.get("@")?.slice(Number(name) - 1, Number(name)) ?? [];
  if (/^\d+$/.test(name)) return [markFor({ name: `ARG_${name}`, maker: "an argument of the script" })];
  if (name === "@" || name === "*") return [];
  return [markFor(/^(?!RANDOM$)[A-Za-z_]/.test(name) ? { name } : { maker: `$${name}` })];
}

function parameterItems(part: ParameterExpansionPart, around: Surroundings): string[] {
  const { parameter, operation, index, prefix } = part;
  const all = itemsOf(parameter, around);
  const isWhole = index ? /^[@*]$/.test(index.value) : /^[@*]$/.test(parameter);
  const position = Number(index ? textOf(index, around) : 0);
  const items = isWhole ? all : all.slice(position, position + 1);
  if (prefix || !(isWhole || position >= 0)) return [markFor({ maker: `\${${parameter}…}` })];
  if (!operation || (operation.type === "Default" && operation.operator.endsWith("?"))) return items;
  if (operation.type !== "Default") return [markFor({ maker: `\${${parameter}…}` })];

  const { operator, operand } = operation;
  const isOwn = around.variables.has(parameter) || (/^\d+$/.test(parameter) && around.variables.has("@"));
  const value = isOwn ? items[0] : process.env[parameter];
  const isSet = operator.startsWith(":") ? Boolean(value) : value !== undefined;
  if (operator.endsWith("+")) return isSet ? fieldsOf(operand, around) : [];
  if (isSet) return items;
  const fallback = [textOf(operand, around)];
  // `${TOKEN:-}` only keeps `set -u` quiet, and nobody means to sign in with nothing.
  if (!isOwn && fallback[0] === "" && isCredential(parameter)) return items;
  if (operator.endsWith("=")) around.variables.set(parameter, fallback);
  return fallback;
}

function piecesOf(part: WordPart, around: Surroundings, isQuoted: boolean): Piece[] {
  const [separators = " \t\n"] = around.variables.get("IFS") ?? [];
  const split = (item: string): string[] => item.split(new RegExp(`[${separators.replace(/[\\\]^-]/g, "\\$&")}]+`));
  const joined = (items: string[]): string[] => [items.join(separators.charAt(0))];
  const apart = (items: string[]): Piece[] =>
    (isQuoted ? items : items.flatMap(split)).flatMap((item, index) => [
      ...(index ? [BREAK] : []),
      ...(item || isQuoted ? [item] : []),
    ]);
  const inner = (parts: readonly WordPart[], quoted = isQuoted): Piece[] =>
    parts.flatMap((child) => piecesOf(child, around, quoted));
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return [part.value];
    case "AnsiCQuoted":
      return [/\uFFFD|\0/.test(part.value) ? markFor({ maker: "$'…' with bytes that are not text" }) : part.value];
    case "DoubleQuoted":
    case "LocaleString":
      return inner(part.parts, true);
    case "Glob":
      return part.parts ? ["[", ...inner(part.parts), "]"] : [part.value];
    case "BraceExpansion":
      return part.parts ? ["{", ...inner(part.parts), "}"] : [part.text.replace(/\\(.)/gs, "$1")];
    case "SimpleExpansion": {
      const items = itemsOf(part.text.slice(1), around);
      return apart(part.text === "$@" ? items : joined(part.text === "$*" ? items : items.slice(0, 1)));
    }
    case "ParameterExpansion": {
      const items = parameterItems(part, around);
      return apart(part.parameter === "*" || part.index?.value === "*" ? joined(items) : items);
    }
    case "CommandExpansion":
      return apart([part.script ? around.outputOf(part.script).replace(/\n+$/, "") : ""]);
    case "ProcessSubstitution":
      if (part.script) around.outputOf(part.script);
      return [markFor({ maker: "<(…)" })];
    case "ArithmeticExpansion":
      around.calculate(part.text);
      return [markFor({ maker: "$((…))" })];
    default:
      return [markFor({ maker: "a pattern" })];
  }
}

/** The numbers of a range such as `{1..3}`. */
function countedBy({ type, text }: WordPart): string[] {
  const [, first = 1, last = 0] = /^\{([1-9]\d{0,2}|0)\.\.([1-9]\d{0,2})\}$/.exec(text)?.map(Number) ?? [];
  if (type !== "BraceExpansion" || first > last) return [];
  return Array.from({ length: last - first + 1 }, (_, index) => String(first + index));
}

/** Whether bash would expand braces that `fieldsOf` leaves. curl expands a list in an address just as bash does. */
export function hasBareBraces({ parts = [], text }: Word): boolean {
  const isForCurl = (part: WordPart): boolean => text.includes("/") && /^\{[\w-]*(,[\w-]*)+\}$/.test(part.text);
  return parts.some((part) => part.type === "BraceExpansion" && countedBy(part).length === 0 && !isForCurl(part));
}

/** The arguments that the word gives, which may be none or many. */
export function fieldsOf({ parts, value }: Pick<Word, "parts" | "value">, around: Surroundings): string[] {
  const range = parts?.find((part) => countedBy(part).length > 0);
  if (parts && range) {
    const withItem = (item: string): WordPart[] =>
      parts.map((part) => (part === range ? { ...part, type: "Literal", value: item } : part));
    return countedBy(range).flatMap((item) => fieldsOf({ parts: withItem(item), value }, around));
  }
  const fields: string[][] = [[]];
  for (const piece of parts?.flatMap((part) => piecesOf(part, around, false)) ?? [value]) {
    if (piece === BREAK) fields.push([]);
    else fields.at(-1)?.push(piece);
  }
  return fields.filter(({ length }) => length > 0).map((pieces) => pieces.join(""));
}

/** The word where it is not split, as in an assignment. */
export function textOf({ parts, value }: Pick<Word, "parts" | "value">, around: Surroundings): string {
  return (parts?.flatMap((part) => piecesOf(part, around, true)) ?? [value]).map((piece) => piece ?? " ").join("");
}

export function hereDocument({ body, delimiter, operator }: HereDoc, around: Surroundings): string {
  const value = delimiter?.quoted ? body.text : body.text.replace(/\\(?:\n|([$`\\]))/g, "$1");
  const text = textOf({ parts: body.parts, value }, around);
  return operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
}
