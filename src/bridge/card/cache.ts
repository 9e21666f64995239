/** The card on disk: one line of JSON, which is all that a probe reads, and then the card's text. */
import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { replaceFile } from "../replace-file.js";
import type { Note } from "./samples.js";
import type { Stamp } from "./sources.js";

const VERSION = 1;
const NEWLINE = 0x0a;
const CHUNK_BYTES = 32_768;

export interface Card {
  text: string;
  /** ISO 8601. */
  compiledAt: string;
  /** As they were before the compile began, so that an edit made during it leaves the card stale. */
  sources: Stamp[];
  notes: Note[];
}

interface Header extends Omit<Card, "text"> {
  version: number;
  /** The length and digest of the text. */
  bytes: number;
  sha256: string;
}

/** The header alone. Undefined when the file is missing, cut short, or of another version. */
export function readHeader(file: string): Header | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    return parseHeader(firstLine(descriptor), fstatSync(descriptor).size);
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The whole card. Undefined as for the header, and also when the text is not what was written. */
export function readCard(file: string): Card | undefined {
  try {
    const bytes = readFileSync(file);
    const end = bytes.indexOf(NEWLINE);
    const header = parseHeader(bytes.subarray(0, end), bytes.length);
    const text = bytes.toString("utf8", end + 1);
    return header?.sha256 === digest(text) ? { ...header, text } : undefined;
  } catch {
    return undefined;
  }
}

/** Replaces the file in one step, so that a crash leaves either the old card or the new one. */
export async function writeCard(file: string, { text, ...facts }: Card): Promise<void> {
  const header: Header = { version: VERSION, bytes: Buffer.byteLength(text), sha256: digest(text), ...facts };
  await replaceFile(file, `${JSON.stringify(header)}\n${text}`);
}

function firstLine(descriptor: number): Buffer {
  const chunks: Buffer[] = [];
  for (;;) {
    const space = Buffer.allocUnsafe(CHUNK_BYTES);
    const chunk = space.subarray(0, readSync(descriptor, space));
    const end = chunk.indexOf(NEWLINE);
    chunks.push(end < 0 ? chunk : chunk.subarray(0, end));
    if (end >= 0 || chunk.length === 0) return Buffer.concat(chunks);
  }
}

function parseHeader(line: Buffer, fileBytes: number): Header | undefined {
  const header: Header = JSON.parse(line.toString());
  const whole = header.version === VERSION && line.length + 1 + header.bytes === fileBytes;
  const shaped = typeof header.compiledAt === "string" && Array.isArray(header.sources) && Array.isArray(header.notes);
  return whole && shaped ? header : undefined;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
