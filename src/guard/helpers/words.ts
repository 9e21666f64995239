/**
 * The words of a command or a script that may name a file. No grammar is needed for that, in any language: a word counts
 * only if the base has such a file.
 */
import { escapeRegExp } from "../../core/redactor.js";

export interface Word {
  text: string;
  /** The nearest word before it that is no flag. */
  after: string;
}

/** One simple command, or one line. */
export interface Phrase {
  words: Word[];
  /** Its words with their colons, which part a path from what follows but belong to the name of a task. */
  names: string[];
}

const NAME = /\b(?:npm|pnpm|yarn|bun)(?=:)|[\p{L}\p{N}_@.+*/-][\p{L}\p{N}_@.+*/:-]*/gu;
const BARE = /(?:[\p{L}\p{N}_@.+*/-]|\\ )+/gu;
const QUOTED_WITH_SPACE = /(?<=["'])[^"'\n]* [^"'\n]*(?=["'])/g;

const PYTHON_IMPORT = /^\s*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*\)|.+)/gm;

export function phrasesOf(text: string): Phrase[] {
  return text.split(/(?<!\\)\n|[;&|]/).map((phrase) => {
    const texts = [...(phrase.match(BARE) ?? []), ...(phrase.match(QUOTED_WITH_SPACE) ?? [])];
    let after = "";
    const words = texts.map((written) => {
      const word = { text: written.replaceAll("\\ ", " "), after };
      if (!written.startsWith("-")) after = written;
      return word;
    });
    return { words, names: phrase.match(NAME) ?? [] };
  });
}

/** Whether `text` is `pattern`, in which each `wildcard` stands for what `any` matches. */
export function fits(text: string, pattern: string, wildcard: string, any = ".*"): boolean {
  if (!pattern.includes(wildcard)) return text === pattern;
  const parts = pattern.split(wildcard).map(escapeRegExp);
  return new RegExp(`^${parts.join(any)}$`).test(text);
}

/** `a.b` as `a/b`, and `..a` as `../a`. */
export function pathOfModule(name: string): string {
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  return "../".repeat(Math.max(0, dots - 1)) + name.slice(dots).replaceAll(".", "/");
}

/** What a Python file imports, as paths without an ending. In `from a import b`, `b` may be a module too. */
export function pythonImports(text: string): string[] {
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = ""]) => {
    const names = list.split(",").flatMap((item) => /[\w.]+/.exec(item) ?? []);
    const modules = from ? [from, ...names.map((name) => from.replace(/\b$/, ".") + name)] : names;
    return modules.map(pathOfModule);
  });
}
