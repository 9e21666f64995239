/**
 * Curl commands that are written for cmd.exe. Two readers take their turn on Windows: cmd.exe removes carets and fills in
 * `%NAME%`, and then curl's C library splits what is left at its quotes and backslashes.
 */

import { lineFinder } from "../../../util/lines.js";
import { markFor } from "../../marks.js";
import { checkIsProgram, isCurl, remarkOnPrograms, type Script } from "./script.js";

/** Some versions of Chrome escape with carets inside plain quotes too. */
const CARETS_IN_QUOTES = /\^\\\^"|\^%\^|\s"\^[{[]/;

/** `%C3%A9` is no variable, and neither is the `%BAD%` of `%BAD%20`. */
const VARIABLE = /%([A-Za-z_]\w*)%/y;
const FROM_ENVIRONMENT = /^%[A-Z_][A-Z\d_]{2,}%(?![\dA-F]{2})/;

const HARMLESS = /^(rem|echo\.?|set|setlocal|endlocal|pause|cls|exit|jq|findstr|more|:.*)$/i;

const DOUBLED = "A doubled backslash is sent doubled, as curl on Windows would. The browser may have sent only one.";

/** The commands as cmd.exe hands them on. `variables` is read as each is reached. */
function* commandsOf(text: string, variables: Map<string, string>): Generator<{ start: number; command: string }> {
  const caretsInQuotes = CARETS_IN_QUOTES.test(text);
  let [start, command, isQuoted, isRedirected] = [0, "", false, false];
  const add = (piece: string): string => (command += isRedirected ? "" : piece);
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    VARIABLE.lastIndex = at;
    const [whole = "", name = ""] = (char === "%" && VARIABLE.exec(text)) || [];
    const isOutside = whole !== "" && FROM_ENVIRONMENT.test(text.slice(at, at + whole.length + 2));
    const value = variables.get(name.toUpperCase()) ?? (isOutside ? markFor({ name }) : undefined);
    if (value !== undefined) {
      add(value);
      at += whole.length - 1;
    } else if (char === "^" && (!isQuoted || caretsInQuotes)) {
      // At the end of a line it joins the next, and escapes that one's first character.
      at += text[at + 1] === "\n" ? 2 : 1;
      add(text.charAt(at));
    } else if (char === "\n" || (!isQuoted && (char === "|" || (char === "&" && /[\s&"]/.test(text.charAt(at - 1)))))) {
      yield { start, command };
      [start, command, isQuoted, isRedirected] = [at + 1, "", false, false];
    } else if (char === ">" && !isQuoted) {
      [command, isRedirected] = [command.replace(/\s\d$/, ""), true];
    } else {
      if (char === '"') isQuoted = !isQuoted;
      add(char);
    }
  }
}

/** Backslashes are special only before a quote, and two quotes within quotes are one. */
function wordsOf(command: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let isQuoted = false;
  for (const [token, slashes = "", quotes] of `${command} `.matchAll(/(\\*)("+)|\\+|[ \t]|[^\\" \t]+/g)) {
    if (!isQuoted && /^[ \t]$/.test(token)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    word = (word ?? "") + (quotes ? "\\".repeat(slashes.length >> 1) + '"'.repeat(slashes.length % 2) : token);
    for (let left = (quotes?.length ?? 0) - (slashes.length % 2); left > 0; left--) {
      if (!isQuoted || left === 1) isQuoted = !isQuoted;
      else [word, left] = [`${word}"`, left - 1];
    }
  }
  return word === undefined ? words : [...words, word.slice(0, -1)];
}

export function readCmdScript(text: string, file: string): Script {
  const assigned = new Map<string, string>();
  const script: Script = { commands: [], remarks: [], assigned };
  const [variables, programs, lineOf] = [new Map<string, string>(), new Set<string>(), lineFinder(text)];
  for (const { start, command } of commandsOf(`${text}\n`, variables)) {
    const line = lineOf(start);
    const [, , name, value = ""] = /^\s*@?set\s+("?)(\w+)=(.*)\1\s*$/i.exec(command) ?? [];
    if (name) {
      variables.set(name.toUpperCase(), value);
      assigned.set(value, name);
    }
    const [program, ...words] = wordsOf(command.replace(/^\s*@/, ""));
    if (program === undefined || HARMLESS.test(program)) continue;
    checkIsProgram(program, { file, line });
    if (isCurl(program)) {
      script.commands.push({ line, words });
      if (words.some((word) => word.includes("\\\\"))) script.remarks.push({ line, text: DOUBLED });
    } else if (/\bcurl\b/i.test(command)) {
      script.remarks.push({ line, text: `Left out a curl command that ${program} runs.` });
    } else programs.add(program);
  }
  return { ...script, remarks: [...script.remarks, ...remarkOnPrograms(programs)] };
}
