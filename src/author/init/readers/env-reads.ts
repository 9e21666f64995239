/** Where code reads its environment. A name in capitals is as often a key of some other table. */
import type { Source } from "../../routes/sources.js";

export interface Read {
  name: string;
  /** Offsets in the text. It ends after the name and its quote. */
  start: number;
  end: number;
}

const PLAIN = [
  // process.env.NAME, unless it is assigned to
  /\benv\.([A-Z][A-Z\d_]*)\b(?!\s*=[^=])/g,
  // os.environ["NAME"], likewise
  /(?:\b(?:env|environ|ENV|Configuration)|\$_(?:ENV|SERVER))\[\s*["'`]([A-Z][A-Z\d_]*)["'`](?!\s*\]\s*=[^=])/g,
  // `env:"NAME"`
  /env(?:config)?:"([A-Z][A-Z\d_]*)[",]/g,
  // ${NAME:default}
  /\$\{([A-Z][A-Z\d_]*):-?/g,
  // NAME: z.string()
  /\b([A-Z][A-Z\d_]*):\s*(?:z|Joi|v|t)\./g,
];

const CALL = /(?<![\w.:])([\w.:!?]{1,80})(?:<[^()\n]{1,60}>)?\(\s*["'`]([A-Z][A-Z\d_]*)["'`]/g;
const WRITER = /(set|put|unset|stub|delete)_?env$|\.(set|pop|delete)$/i;
const READER = /env(?!elope)|^(decouple\.)?config$|^viper\./i;
/** Nest's settings come from the environment, and Flask's, which look the same, do not. */
const NEST_READER = /(config\w*|cfg)[?!]?\.get(OrThrow)?$/i;

const READ_BY_ARGUMENT = /\b(?:env|environ)\[\s*[a-z]|(?:getenv|lookupenv|environ\.get|env\.fetch)\(\s*[a-z]/i;
const FUNCTION =
  /\b(?:def|func|function|fn|fun)\s+(?:\([^()]*\)\s*|self\.)?(\w+)|\b(\w+)\s*=\s*(?:<\w+>)?\([^()]*\)[^=\n]*=>|^[ \t]+(?:(?:private|public|static) )*(?!if|for|while|switch|catch)(\w+)\([^()\n]*\)[^\n]*\{$/gm;

/** The project's own functions that read the variable which they are given: the last to begin before such a read. */
export function envHelpersIn(sources: Source[]): Set<string> {
  const names = sources.flatMap(({ text }) => {
    const reads = [...text.matchAll(new RegExp(READ_BY_ARGUMENT, "gi"))];
    const functions = reads.length > 0 ? [...text.matchAll(FUNCTION)] : [];
    const own = reads.flatMap((read) => functions.findLast(({ index }) => index < read.index)?.slice(1) ?? []);
    // One that passes its first argument on, as `intOf(name)` does to `textOf(name)`, reads too.
    const passing = functions.filter(({ index }, at) => {
      const body = text.slice(index, functions[at + 1]?.index);
      return own.some((name) => name && new RegExp(`\\b${name}\\([a-z]`).test(body));
    });
    return [...own, ...passing.flatMap((match) => match.slice(1))];
  });
  return new Set(names.filter(Boolean));
}

export function readsIn({ file, text }: Source, helpers: Set<string>): Read[] {
  const isReader = (callee: string): boolean =>
    helpers.has(callee.split(".").at(-1) ?? "") ||
    (READER.test(callee) && !WRITER.test(callee)) ||
    (/\.[cm]?[jt]s$/.test(file) && NEST_READER.test(callee));
  const calls = [...text.matchAll(CALL)].filter(([, callee = ""]) => isReader(callee));
  return [...PLAIN.flatMap((pattern) => [...text.matchAll(pattern)]), ...calls]
    .map((match) => ({ name: match.at(-1) ?? "", start: match.index, end: match.index + match[0].length }))
    .sort((a, b) => a.start - b.start);
}
