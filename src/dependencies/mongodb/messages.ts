/** As much of MongoDB's wire format as firedrill's few messages need. */
import type { Read } from "../calls/dialect.js";
import type { Conversation } from "../network/conversation.js";

/** Length, id, the id that it answers, and operation: four bytes each. */
export const HEADER_BYTES = 16;
export const OPERATION = { reply: 1, query: 2004, message: 2013 } as const;
/** In a `message`, the header is followed by four bytes of flags and the kind of the first section. */
export const BODY_OFFSET = HEADER_BYTES + 5;

const LARGEST_MESSAGE = 48_000_000;
/** The flag of a request that wants no reply. */
const MORE_TO_COME = 0x2;

export const FAILURE = { ok: 0, errmsg: "internal error", code: 1, codeName: "InternalError" };

export const UNREADABLE = "the service uses TLS or compression on its connection";

export function readHeader(bytes: Buffer, offset: number): Read<{ length: number; operation: number }> {
  if (bytes.length < offset + 4) return "more";
  const length = bytes.readInt32LE(offset);
  if (length < BODY_OFFSET || length > LARGEST_MESSAGE) return "unknown";
  return bytes.length < offset + HEADER_BYTES ? "more" : { length, operation: bytes.readInt32LE(offset + 12) };
}

export function wantsReply(message: Buffer): boolean {
  return (message.readUInt32LE(HEADER_BYTES) & MORE_TO_COME) === 0;
}

type Value = string | number | boolean | Value[] | Document;

export interface Document {
  [key: string]: Value;
}

const TYPE = { string: 0x02, document: 0x03, array: 0x04, boolean: 0x08, int32: 0x10 } as const;

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32LE(value);
  return bytes;
}

function encodeValue(value: Value): [type: number, bytes: Buffer] {
  if (typeof value === "number") return [TYPE.int32, int32(value)];
  if (typeof value === "boolean") return [TYPE.boolean, Buffer.from([Number(value)])];
  if (typeof value === "object") return [Array.isArray(value) ? TYPE.array : TYPE.document, encodeDocument(value)];
  return [TYPE.string, Buffer.concat([int32(Buffer.byteLength(value) + 1), Buffer.from(`${value}\0`)])];
}

function fieldHead(type: number, key: string): Buffer {
  return Buffer.from([type, ...Buffer.from(key), 0]);
}

function encodeDocument(document: Document | Value[]): Buffer {
  const fields = Object.entries(document).flatMap(([key, value]) => {
    const [type, bytes] = encodeValue(value);
    return [fieldHead(type, key), bytes];
  });
  const content = Buffer.concat([...fields, Buffer.from([0])]);
  return Buffer.concat([int32(content.length + 4), content]);
}

/** An OP_MSG with one document. */
export function encodeMessage(document: Document, responseTo = 0): Buffer {
  const body = encodeDocument(document);
  const header = [BODY_OFFSET + body.length, 0, responseTo, OPERATION.message, 0].map(int32);
  return Buffer.concat([...header, Buffer.from([0]), body]);
}

/** What follows a field's name. It is found by searching, which is sound for replies that hold no user's data. */
function findField(reply: Buffer, type: number, key: string): Buffer | undefined {
  const head = fieldHead(type, key);
  const at = reply.indexOf(head);
  return at < 0 ? undefined : reply.subarray(at + head.length);
}

function findString(reply: Buffer, key: string): string | undefined {
  const field = findField(reply, TYPE.string, key);
  return field?.toString("utf8", 4, 3 + field.readInt32LE());
}

export interface CommandReply {
  /** Set if the command failed: `AlreadyInitialized`. */
  codeName?: string;
  errmsg?: string;
  isWritablePrimary: boolean;
}

export async function runCommand({ send, read }: Conversation, command: Document): Promise<CommandReply> {
  send(encodeMessage(command));
  const reply = await read((await read(4)).readInt32LE() - 4);
  return {
    codeName: findString(reply, "codeName"),
    errmsg: findString(reply, "errmsg"),
    isWritablePrimary: findField(reply, TYPE.boolean, "isWritablePrimary")?.[0] === 1,
  };
}
