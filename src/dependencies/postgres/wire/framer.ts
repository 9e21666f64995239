import { NOTHING } from "../../../proxy/rewriter.js";
import { HEADER_BYTES } from "./messages.js";

/** What to do with a message that was held. */
export interface Change {
  /** Sent ahead of it. */
  before?: Buffer;
  /** Sent in place of all of it. */
  instead?: Buffer;
  /** It is kept back, with all that follows, until `resume`. */
  stop?: boolean;
  /** It prepares the next message, and is kept back with that one if they came in the same chunk. */
  leadsOn?: boolean;
}

export interface Reader {
  /** Whether a message that begins now is held back, so that `read` can change it. Otherwise it has already gone. */
  editing(): boolean;
  /** How much of a message of this type `read` needs, header included. With 0 it is not called. */
  wants(type: number): number;
  /** `head` is the message, or as much of it as was wanted. If this throws, the stream is lost. */
  read(head: Buffer, whole: boolean, held: boolean): Change | undefined;
}

/** The server refuses anything longer. */
const LONGEST_MESSAGE = 2 ** 30;

/**
 * Follows one direction of a connection, message by message, in bounded memory. Unless the reader is editing, each
 * chunk goes on as it came. So does everything from the first byte that is not the protocol.
 */
export class Framer {
  /** Set once the bytes have stopped making sense. */
  lost = false;
  /** What has been gathered of the current message: first its header, then its head. */
  #parts: Buffer[] = [];
  #gathered = 0;
  #needed = HEADER_BYTES;
  /** The length of the message whose head is being gathered; 0 while its header is. */
  #length = 0;
  #held = false;
  /** Bytes of the current message that are past its head, and whether they go with a replaced head. */
  #tail = 0;
  #dropTail = false;
  /** What was to be done with the message that was read last, if it was held. */
  #change: Change | undefined;
  /** What a `stop` has kept back: bytes that are ready to go, and those that have not been read. */
  #stopped: { ready: Buffer; unread: Buffer } | undefined;

  constructor(private readonly reader: Reader) {}

  /** Takes a chunk, and gives the bytes to send on. After a `stop`, only `resume` may come next. */
  push(chunk: Buffer): Buffer {
    if (this.lost) return chunk;
    const out: Buffer[] = [];
    /** `chunk` from here on is still to be sent. */
    let unsent = 0;
    /** Where in `out` the messages begin that lead on to the current one. */
    let lead: number | undefined;
    const withhold = (start: number, end: number): void => {
      if (start > unsent) out.push(chunk.subarray(unsent, start));
      unsent = end;
    };
    for (let at = 0; at < chunk.length && !this.lost; ) {
      if (this.#tail > 0) {
        const end = Math.min(chunk.length, at + this.#tail);
        if (this.#dropTail) withhold(at, end);
        this.#tail -= end - at;
        at = end;
        continue;
      }
      if (this.#gathered === 0) {
        this.#held = this.reader.editing();
        if (chunk.length - at >= HEADER_BYTES) this.#begin(chunk, at);
        if (this.#tail > 0 || this.lost) continue;
        // The usual case: the whole message is here, and goes on as it is.
        if (!this.#held && this.#length === this.#needed && at + this.#length <= chunk.length) {
          at = this.#readInPlace(chunk, at);
          continue;
        }
      }
      const end = Math.min(chunk.length, at + this.#needed - this.#gathered);
      this.#parts.push(chunk.subarray(at, end));
      this.#gathered += end - at;
      if (this.#held) withhold(at, end);
      at = end;
      if (this.#gathered < this.#needed) continue;
      this.#change = undefined;
      const released = this.#advance();
      const { stop, leadsOn } = this.#change ?? ({} as Change);
      if (stop) {
        const ready = Buffer.concat([...out.splice(lead ?? out.length), released]);
        this.#stopped = { ready, unread: chunk.subarray(at) };
        return Buffer.concat(out);
      }
      lead = leadsOn ? (lead ?? out.length) : undefined;
      if (released.length > 0) out.push(released);
    }
    if (unsent === 0) return chunk;
    return Buffer.concat([...out, chunk.subarray(unsent)]);
  }

  /** Goes on after a `stop`, and gives the bytes to send on. It may stop again. */
  resume(): Buffer {
    const { ready, unread } = this.#stopped ?? { ready: NOTHING, unread: NOTHING };
    this.#stopped = undefined;
    return Buffer.concat([ready, this.push(unread)]);
  }

  /** Gives up on the stream, and gives back what was held. */
  flush(): Buffer {
    this.lost = true;
    const gathered = this.#take();
    return this.#held ? gathered : NOTHING;
  }

  /** Reads a header. A message that is not wanted becomes all tail, with no copy made. */
  #begin(bytes: Buffer, at: number): void {
    const type = bytes[at] ?? 0;
    const length = 1 + bytes.readUInt32BE(at + 1);
    // Every type is a digit or a letter.
    this.lost = type < 0x30 || type > 0x7a || length < HEADER_BYTES || length > LONGEST_MESSAGE;
    if (this.lost) return;
    const wanted = this.reader.wants(type);
    if (wanted === 0) {
      this.#tail = length - this.#gathered;
      this.#dropTail = false;
    } else {
      this.#length = length;
      this.#needed = Math.min(length, wanted);
    }
  }

  /** Acts on a complete header or head, and gives the held bytes that this frees. */
  #advance(): Buffer {
    if (this.#length === 0) {
      this.#begin(Buffer.concat(this.#parts), 0);
      if (this.#gathered < this.#needed) return NOTHING;
    }
    const length = this.#length;
    const head = this.#take();
    const change = length > 0 ? this.#read(head, length) : undefined;
    if (this.#held) this.#change = change;
    return this.#held ? Buffer.concat([change?.before ?? NOTHING, change?.instead ?? head]) : NOTHING;
  }

  /** Gives where the message ends. */
  #readInPlace(chunk: Buffer, at: number): number {
    const length = this.#length;
    this.#length = 0;
    this.#needed = HEADER_BYTES;
    this.#read(length === chunk.length ? chunk : chunk.subarray(at, at + length), length);
    return at + length;
  }

  #read(head: Buffer, length: number): Change | undefined {
    try {
      const change = this.reader.read(head, head.length === length, this.#held);
      this.#tail = length - head.length;
      this.#dropTail = this.#held && change?.instead !== undefined;
      return change;
    } catch {
      this.lost = true;
      return undefined;
    }
  }

  #take(): Buffer {
    const [only] = this.#parts;
    const bytes = only && this.#parts.length === 1 ? only : Buffer.concat(this.#parts);
    this.#parts = [];
    this.#gathered = 0;
    this.#needed = HEADER_BYTES;
    this.#length = 0;
    return bytes;
  }
}

/** A framer that hands over each message whole, for the end of a connection as opposed to its middle. */
export function messageReader(onMessage: (message: Buffer) => void): Framer {
  return new Framer({
    editing: () => false,
    wants: () => LONGEST_MESSAGE,
    read: (message) => void onMessage(message),
  });
}
