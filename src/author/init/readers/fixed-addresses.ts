/** Addresses of stores and mail servers that are written in the code, where no variable can change them. */
import { anyStoreNamedIn, readName, USUAL_PORTS } from "../../../world/isolation/store-names.js";
import type { Source } from "../../routes/sources.js";
import type { Guess } from "../clues.js";
import type { Read } from "./env-reads.js";

const MAIL = "mail";

const byPort = (port: string): string | undefined =>
  Object.keys(USUAL_PORTS).find((kind) => USUAL_PORTS[kind] === Number(port));

function byName(name: string): string | undefined {
  if (/(^|_)(SMTP|E?MAIL)_(HOST|SERVER)$/.test(name)) return MAIL;
  return readName(name)?.isDirect ? anyStoreNamedIn(name) : undefined;
}

/** Each pattern ends where its text can be told to be an address, and its group tells of what. */
const ADDRESSES: [RegExp, (word: string) => string | undefined][] = [
  [
    /["'`]((?:jdbc:)?[a-z][a-z\d+]*):\/\/(?:[^\s"'`@]*@)?\w[\w.-]*(?::\d+)?[/?,"'`]/g,
    (scheme) => (/^smtps?$/.test(scheme) ? MAIL : /^(s3|sqlite)/.test(scheme) ? undefined : anyStoreNamedIn(scheme)),
  ],
  [/["'`][\w.-]+:(\d{4,5})["'`]/g, byPort],
  [/\bport["']?\s*(?:=>|[:=])\s*["']?(\d{4,5})\b/gi, byPort],
  [/["'`](smtp)[\w-]*\.[\w-]+\.[a-z.]+(?::\d+)?["'`]/g, () => MAIL],
  [/\b([A-Z][A-Z\d_]*_(?:HOST|SERVER))["'\]]*\s*[:=]\s*["'][\w.-]+["']/g, byName],
];

const ASKS_FOR_DEFAULT = /(\|\||\?\?|\bor|default\w*["']?\s*[(=:])[\s\\]*$/i;
const EXPLAINS = /(example|placeholder|description|help)\w*["']?\s*[(=:]\s*$/i;
/** All that may stand between a read and its default. */
const TO_DEFAULT = /^[\s,)\]{]*$/;

/** Whether the text at `at` counts only where a variable is not set. */
function isDefault(text: string, at: number, reads: Read[]): boolean {
  const lineStart = text.lastIndexOf("\n", at) + 1;
  const before = text.slice(Math.max(lineStart, at - 200), at);
  const recent = text.slice(Math.max(0, at - 200), at);
  if (ASKS_FOR_DEFAULT.test(recent)) return true;
  const last = reads.findLast(({ start }) => start <= at);
  const isKey = /^\w/.test(text.slice(at, at + 1));
  const gap = last && at - last.end < 200 ? text.slice(last.end, at) : undefined;
  if (gap !== undefined && !isKey && (TO_DEFAULT.test(gap) || /^[^\n,;]*(\n\s*[?:][^\n]*)*$/.test(gap))) return true;
  // pydantic reads a variable for each field.
  if (/\(BaseSettings\)/.test(text) && /^ {4}\w+:/.test(text.slice(lineStart, at + 80))) return true;
  // `if url == "" { url = "…" }`, and a constant that a read falls back on.
  const name = /(\w+)\s*:?=\s*$/.exec(before)?.[1] ?? /^\w+(?=\s*=)/.exec(text.slice(at, at + 80))?.[0];
  if (!name) return false;
  const word = new RegExp(`\\b${name}\\b`);
  if (gap !== undefined && new RegExp(`\\b(if|unless)\\b.*\\b${name}\\b`).test(gap)) return true;
  return reads.some(({ end }) => word.test(text.slice(end, end + 120).split("\n")[0] ?? ""));
}

/** Each value is a kind of server. The address is not kept, since it may hold a password. */
export function fixedAddressesIn({ file, text }: Source, reads: Read[]): Guess[] {
  const kinds = ADDRESSES.flatMap(([pattern, kindOf]) =>
    [...text.matchAll(pattern)].flatMap(({ 1: word = "", index }) => {
      const kind = kindOf(word);
      const isProse = EXPLAINS.test(text.slice(Math.max(0, index - 40), index));
      return kind && !isProse && !isDefault(text, index, reads) ? kind : [];
    }),
  );
  return [...new Set(kinds)].map((value) => ({ value, from: file }));
}
