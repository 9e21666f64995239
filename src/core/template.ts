/** `${{ name }}` in users' text. `$${{` is a literal `${{`. */

import { isObject, type Json, stringifyJson } from "../util/json.js";
import { contextAfter } from "../util/shell-context.js";
import { UsageError } from "./errors.js";

export type TemplatePart = string | { name: string };

/** The value of a name. Throws if it has none. */
export type Scope = (name: string) => Json;

/** What `${{ any.X }}` may be. `value` is anything that is present. */
export const PLACEHOLDERS = [
  "uuid",
  "timestamp",
  "instant",
  "number",
  "string",
  "value",
  "datestamp",
  "weekday",
  "month",
  "day",
  "time",
  "zone",
] as const;

/** A dollar sign, for where one comes right before a name and would otherwise escape it. */
const DOLLAR = "dollar";

/** An escaped `${{`, or a name in its braces. */
const MARK = /\$\$\{\{|\$\{\{([^{}]*)\}\}/g;

/** What a `MARK` stands for. Only the escape has no name. */
function partFor(name: string | undefined): TemplatePart {
  if (name === undefined) return "${{";
  return name === DOLLAR ? "$" : { name };
}

/** Splits a text into names and the literal text between them, with escapes undone. */
export function parseTemplate(text: string): TemplatePart[] {
  if (!text.includes("${{")) return text ? [text] : [];
  const parts: TemplatePart[] = [];
  let end = 0;
  for (const match of text.matchAll(MARK)) {
    parts.push(text.slice(end, match.index), partFor(match[1]?.trim()));
    end = match.index + match[0].length;
  }
  return joinLiterals([...parts, text.slice(end)]);
}

/** Whether a `${{` is neither escaped nor closed. */
export function hasOpenMark(text: string): boolean {
  return text.replace(MARK, " ").includes("${{");
}

/** The template that stands for just this text, even if it holds `${{`. */
export function escapeTemplate(text: string): string {
  return text.split("${{").join("$${{");
}

/** The inverse of `parseTemplate`. */
export function writeTemplate(parts: TemplatePart[]): string {
  const joined = joinLiterals(parts);
  const write = (part: TemplatePart, index: number): string => {
    if (typeof part !== "string") return `\${{ ${part.name} }}`;
    const escaped = escapeTemplate(part);
    if (index === joined.length - 1) return escaped;
    return escaped.replace(/\$+$/, (dollars) => `\${{ ${DOLLAR} }}`.repeat(dollars.length));
  };
  return joined.map(write).join("");
}

function joinLiterals(parts: TemplatePart[]): TemplatePart[] {
  const joined: TemplatePart[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (typeof part === "string" && typeof last === "string") joined[joined.length - 1] = last + part;
    else if (part !== "") joined.push(part);
  }
  return joined;
}

/** The name, if the text is one `${{ name }}` and nothing else. */
export function soleName(text: string): string | undefined {
  const [first, ...rest] = parseTemplate(text);
  return typeof first === "object" && rest.length === 0 ? first.name : undefined;
}

/** Each name in the value's texts and keys, at any depth. */
export function namesIn(value: unknown): string[] {
  if (typeof value === "string") return parseTemplate(value).flatMap((it) => (typeof it === "string" ? [] : it.name));
  return Array.isArray(value) || isObject(value) ? Object.entries(value).flat().flatMap(namesIn) : [];
}

export function isPlaceholder(name: string): boolean {
  return name.startsWith("any.");
}

/** A string as it is, and any other value as JSON. */
export function asText(value: Json): string {
  return typeof value === "string" ? value : stringifyJson(value);
}

export function renderText(text: string, scope: Scope): string {
  return parseTemplate(text)
    .map((part) => (typeof part === "string" ? part : asText(scope(part.name))))
    .join("");
}

/** A string that is one name takes that value's type. */
export function renderJson(value: Json, scope: Scope): Json {
  if (typeof value === "string") {
    const name = soleName(value);
    return name === undefined ? renderText(value, scope) : scope(name);
  }
  if (Array.isArray(value)) return value.map((item) => renderJson(item, scope));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [renderText(key, scope), renderJson(item, scope)]),
  );
}

/** Renders a shell command so that each value arrives in a variable: whatever it holds, it is never shell text. */
export function renderCommand(text: string, scope: Scope): { command: string; env: Record<string, string> } {
  const env: Record<string, string> = {};
  let command = "";
  for (const part of parseTemplate(text)) {
    if (typeof part === "string") {
      command += part;
      continue;
    }
    const variable = `ARG_${Object.keys(env).length + 1}`;
    const value = asText(scope(part.name));
    env[variable] = value;
    // A backslash or a dollar sign right before the reference would change how it is read.
    command = command.replace(/(?<!\\)((?:\\\\)*)([\\$])$/, (all, pairs, last) =>
      contextAfter(command) === "single" ? all : `${pairs}\\${last}`,
    );
    command += reference(`\${${variable}}`, command, part.name, value);
  }
  return { command, env };
}

/** How to write an expansion after `before` so that it gives one word, and that word is the value. */
function reference(expansion: string, before: string, name: string, value: string): string {
  const context = contextAfter(before);
  if (context === "quoted heredoc") {
    const next = "Take the quotes off the word after <<.";
    throw new UsageError(`\${{ ${name} }} cannot reach a here-document that is quoted.`, { next });
  }
  // Some shells run what they find in an arithmetic expression.
  if (context === "arithmetic" && !/^-?\d+$/.test(value)) {
    throw new UsageError(`\${{ ${name} }} is used in $((…)), and is not a whole number.`);
  }
  if (context === "single") return `'"${expansion}"'`;
  return context === "words" ? `"${expansion}"` : expansion;
}
