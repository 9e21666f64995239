/** More than large providers take. */
export const LARGEST_MAIL = 64 * 1024 * 1024;

const END = "\r\n.\r\n";

/** What follows `DATA`, up to the line that holds only a dot. */
export class Message {
  isComplete = false;
  readonly #chunks: Buffer[] = [];
  #size = 0;
  /** The end may be split between chunks, and its first line break may be that of `DATA` itself. */
  #tail: Buffer = Buffer.from("\r\n");

  /** Gives how many of the bytes belong to it. */
  take(bytes: Buffer): number {
    const seen = Buffer.concat([this.#tail, bytes]);
    const end = seen.indexOf(END);
    this.isComplete = end >= 0;
    const length = this.isComplete ? end + END.length - this.#tail.length : bytes.length;
    this.#tail = seen.subarray(1 - END.length);
    this.#size += length;
    if (this.#size <= 2 * LARGEST_MAIL) this.#chunks.push(bytes.subarray(0, length));
    return length;
  }

  /** The mail as its sender wrote it, without the dots that SMTP adds. Nothing if it was too long to keep. */
  get content(): Buffer | undefined {
    if (this.#size > 2 * LARGEST_MAIL) return undefined;
    const sent = Buffer.concat(this.#chunks).toString("latin1");
    return Buffer.from(sent.slice(0, -".\r\n".length).replace(/(^|\r\n)\./g, "$1"), "latin1");
  }
}
