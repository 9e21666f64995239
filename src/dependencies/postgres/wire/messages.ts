/** Messages of the PostgreSQL protocol, version 3. A message here is whole: its type, its length and its body. */

const byte = (letter: string): number => letter.charCodeAt(0);

export const CLIENT = {
  bind: byte("B"),
  close: byte("C"),
  copyData: byte("d"),
  copyDone: byte("c"),
  copyFail: byte("f"),
  describe: byte("D"),
  execute: byte("E"),
  flush: byte("H"),
  functionCall: byte("F"),
  parse: byte("P"),
  password: byte("p"),
  query: byte("Q"),
  sync: byte("S"),
  terminate: byte("X"),
} as const;

export const SERVER = {
  authentication: byte("R"),
  backendKey: byte("K"),
  commandComplete: byte("C"),
  copyIn: byte("G"),
  dataRow: byte("D"),
  emptyQuery: byte("I"),
  error: byte("E"),
  notice: byte("N"),
  notification: byte("A"),
  parameter: byte("S"),
  ready: byte("Z"),
  suspended: byte("s"),
} as const;

/** The body of a ReadyForQuery outside any transaction. */
export const IDLE = byte("I");

/** What a Close or a Describe refers to, as opposed to a portal. */
export const STATEMENT = byte("S");

export const HEADER_BYTES = 5;

/** Whether the server answers the message with a ReadyForQuery. */
export function endsBatch(type: number): boolean {
  return type === CLIENT.query || type === CLIENT.sync || type === CLIENT.functionCall;
}

export function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

/** Each string gets its closing zero. */
export function message(type: number, ...fields: (string | Buffer)[]): Buffer {
  const body = Buffer.concat(fields.map((field) => (typeof field === "string" ? Buffer.from(`${field}\0`) : field)));
  return Buffer.concat([Buffer.of(type), int32(body.length + 4), body]);
}

export function errorResponse(severity: "ERROR" | "FATAL", code: string, text: string): Buffer {
  return message(SERVER.error, `S${severity}`, `V${severity}`, `C${code}`, `M${text}`, "");
}

/** The SQLSTATE of an ErrorResponse. It follows the severity, so it is in any head of one. */
export function errorCode(error: Buffer): string {
  const at = error.indexOf("\0C", HEADER_BYTES);
  return at < 0 ? "" : error.toString("latin1", at + 2, at + 7);
}

export function errorMessage(error: Buffer): string | undefined {
  const fields = error.toString("utf8", HEADER_BYTES).split("\0");
  return fields.find((field) => field.startsWith("M"))?.slice(1);
}

export function closeStatement(name: string): Buffer {
  return message(CLIENT.close, Buffer.of(STATEMENT), name);
}

/** A Bind with no parameters. */
export function bind(portal: string, statement: string): Buffer {
  return message(CLIENT.bind, portal, statement, Buffer.alloc(6));
}

export const FLUSH = message(CLIENT.flush);
export const SYNC = message(CLIENT.sync);

/** Runs a statement under a name of its own. A simple query would destroy the client's unnamed statement. */
export function runAside(sql: string): Buffer {
  const name = "_aside";
  return Buffer.concat([
    closeStatement(name),
    message(CLIENT.parse, name, sql, Buffer.alloc(2)),
    bind(name, name),
    message(CLIENT.execute, name, int32(0)),
    message(CLIENT.close, Buffer.from("P"), name),
    closeStatement(name),
  ]);
}

/** Reads a message's fields in order. Reading past its end throws a RangeError. */
export class Fields {
  constructor(
    private readonly bytes: Buffer,
    private at = HEADER_BYTES,
  ) {}

  string(): string {
    if (this.bytes[this.at] === 0) {
      this.at++;
      return "";
    }
    const end = this.bytes.indexOf(0, this.at);
    if (end < 0) throw new RangeError("a string has no end");
    const text = this.bytes.toString("utf8", this.at, end);
    this.at = end + 1;
    return text;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.#advance(length), this.at);
  }

  text(length: number): string {
    return this.bytes.toString("utf8", this.#advance(length), this.at);
  }

  uint16(): number {
    return this.bytes.readUInt16BE(this.#advance(2));
  }

  int32(): number {
    return this.bytes.readInt32BE(this.#advance(4));
  }

  /** A count, and that many items. */
  list<T>(item: (index: number) => T): T[] {
    const items: T[] = [];
    for (const count = this.uint16(); items.length < count; ) items.push(item(items.length));
    return items;
  }

  /** Moves past a field, and gives where it starts. */
  #advance(length: number): number {
    if (this.at + length > this.bytes.length) throw new RangeError("a field runs past the end");
    this.at += length;
    return this.at - length;
  }
}
