/** The framing of RESP2 and RESP3. */
import type { Conversation } from "../network/conversation.js";

/** A simple value, a string with its content, or the header of an aggregate. */
export interface Token {
  type: string;
  /** Where its first line ends, past the CRLF. */
  lineEnd: number;
  /** Where it ends. For a string that may be past the bytes seen so far. */
  end: number;
  /** How many values follow as its parts. */
  parts: number;
}

const CR = 0x0d;
const LF = 0x0a;

/** The count that stands between `start` and `end`; NaN for anything else. */
function readCount(bytes: Buffer, start: number, end: number): number {
  if (end - start === 2 && bytes[start] === 0x2d && bytes[start + 1] === 0x31) return -1;
  let count = start < end && end - start < 12 ? 0 : Number.NaN;
  for (let index = start; index < end; index++) {
    const digit = (bytes[index] ?? 0) - 0x30;
    count = digit >= 0 && digit <= 9 ? count * 10 + digit : Number.NaN;
  }
  return count;
}

/** The token at `offset`: `more` if it has not all come yet, and `unknown` if the bytes are not RESP. */
export function readToken(bytes: Buffer, offset: number): Token | "more" | "unknown" {
  if (offset >= bytes.length) return "more";
  const type = String.fromCharCode(bytes[offset] ?? 0);
  if (!"$*+:-_#,(!=%~>|".includes(type)) return "unknown";
  let newline = offset;
  while (newline < bytes.length && bytes[newline] !== LF) newline++;
  if (newline === bytes.length) return "more";
  if (bytes[newline - 1] !== CR) return "unknown";
  const token = { type, lineEnd: newline + 1, end: newline + 1, parts: 0 };
  if ("+:-_#,(".includes(type)) return token;
  const count = readCount(bytes, offset + 1, newline - 1);
  if (Number.isNaN(count)) return "unknown";
  if (count < 0) return token;
  if ("$!=".includes(type)) token.end += count + 2;
  else if (type === "%") token.parts = 2 * count;
  // An attribute's pairs are followed by the value that they describe.
  else if (type === "|") token.parts = 2 * count + 1;
  else token.parts = count;
  return token;
}

/** Where the whole value that starts at `offset` ends. */
export function endOfValue(bytes: Buffer, offset: number): number | "more" | "unknown" {
  let end = offset;
  for (let owed = 1; owed > 0; owed--) {
    const token = readToken(bytes, end);
    if (typeof token === "string") return token;
    owed += token.parts;
    end = token.end;
  }
  return end > bytes.length ? "more" : end;
}

export function encodeString(text: string): string {
  return `$${Buffer.byteLength(text)}\r\n${text}\r\n`;
}

export function encodeCommand(words: string[]): Buffer {
  return Buffer.from(`*${words.length}\r\n${words.map(encodeString).join("")}`);
}

export type Reply = string | Reply[];

/** Reads one RESP2 reply, and throws if it is an error. */
export async function readReply(conversation: Conversation): Promise<Reply> {
  let line = String(await conversation.read(3));
  while (!line.endsWith("\r\n")) line += await conversation.read(line.endsWith("\r") ? 1 : 2);
  const text = line.slice(1, -2);
  if (line.startsWith("-")) throw new Error(text);
  if (line.startsWith("$") && Number(text) >= 0) return String(await conversation.read(Number(text) + 2)).slice(0, -2);
  if (!line.startsWith("*")) return text;
  const items: Reply[] = [];
  while (items.length < Number(text)) items.push(await readReply(conversation));
  return items;
}
