/** The framing of the MySQL protocol: three bytes of length, a sequence number, and the payload. */
import type { Conversation } from "../network/conversation.js";

export const HEADER_BYTES = 4;
/** A payload of this length goes on in the next packet. */
export const FULL_PAYLOAD = 0xff_ffff;

/** The bytes that follow the first, in a length-encoded integer. */
export const INTEGER_BYTES: Record<number, number> = { 252: 2, 253: 3, 254: 8 };

export const COMMAND = {
  quit: 0x01,
  query: 0x03,
  listFields: 0x04,
  processInfo: 0x0a,
  ping: 0x0e,
  changeUser: 0x11,
  prepare: 0x16,
  execute: 0x17,
  sendLongData: 0x18,
  closeStatement: 0x19,
  resetStatement: 0x1a,
  fetch: 0x1c,
  resetConnection: 0x1f,
  bulkExecute: 0xfa,
} as const;

export const REPLY = {
  ok: 0x00,
  greeting: 0x0a,
  askForFile: 0xfb,
  switchPlugin: 0xfe,
  endOfRows: 0xfe,
  error: 0xff,
} as const;

export const CAPABILITY = {
  longPassword: 0x1,
  compress: 0x20,
  protocol41: 0x200,
  tls: 0x800,
  secureConnection: 0x8000,
  pluginAuth: 0x8_0000,
  deprecateEof: 0x100_0000,
  zstd: 0x400_0000,
  queryAttributes: 0x800_0000,
} as const;

/** The parts as one payload, behind the header with its length and sequence number. */
export function packet(sequence: number, ...parts: (Buffer | string | number[])[]): Buffer {
  const bytes = Buffer.concat([Buffer.from([0, 0, 0, sequence]), ...parts.map((part) => Buffer.from(part))]);
  bytes.writeUIntLE(bytes.length - HEADER_BYTES, 0, 3);
  return bytes;
}

export async function readPacket({ read }: Conversation): Promise<{ sequence: number; payload: Buffer }> {
  const header = await read(HEADER_BYTES);
  return { sequence: header.readUInt8(3), payload: await read(header.readUIntLE(0, 3)) };
}

/** The capabilities that a server offers in the payload of its greeting. */
export function offeredCapabilities(greeting: Buffer): number | undefined {
  // After the version come a connection id, eight bytes of challenge and a filler; the two halves are 5 bytes apart.
  const lower = greeting.indexOf(0) + 14;
  if (greeting[0] !== REPLY.greeting || lower + 7 > greeting.length) return undefined;
  return greeting.readUInt16LE(lower) | (greeting.readUInt16LE(lower + 5) << 16);
}

/** What an error packet says, after its code and SQLSTATE. */
export function messageIn(error: Buffer): string {
  return error.toString("utf8", 3).replace(/^#.{5}/, "");
}
