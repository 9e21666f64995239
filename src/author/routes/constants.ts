import type { Source } from "./sources.js";

/** The one path that the project gives the last name of `expression`, as `API_PREFIX` is of `settings.API_PREFIX`. */
function constantOf(sources: Source[], expression: string): string | undefined {
  const name = /^[\w.]*?(\w+)$/.exec(expression.trim())?.[1];
  if (!name) return undefined;
  const definition = new RegExp(`(?<![(,] ?)\\b${name}(?:: *\\w+)? *:?[=:] *["'\`](/[\\w/.-]*|)["'\`]`, "g");
  const values = new Set(sources.flatMap(({ text }) => [...text.matchAll(definition)].map(([, value]) => value)));
  return values.size === 1 ? [...values][0] : undefined;
}

/** The path that a literal, a constant, or a literal with constants in it stands for. Nothing if that takes running it. */
export function pathIn(sources: Source[], expression: string): string | undefined {
  const [, format, quote, text] = /^(f?)(["'`])(.*)\2$/.exec(expression.trim()) ?? [];
  if (text === undefined) return constantOf(sources, expression);
  if (!format && quote !== "`") return text;
  const parts = text
    .split(format ? /\{(.*?)\}/ : /\$\{(.*?)\}/)
    .map((part, index) => (index % 2 ? constantOf(sources, part) : part));
  return parts.includes(undefined) ? undefined : parts.join("");
}
