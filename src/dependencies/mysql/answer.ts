import type { ReplyPiece } from "../calls/dialect.js";
import { OK } from "../calls/reporter.js";
import { FULL_PAYLOAD, INTEGER_BYTES, messageIn, REPLY } from "./packets.js";

/** How an answer is built: `rows` are a result's with no head, and `single` is any one packet. */
export type AnswerKind = "login" | "results" | "prepared" | "rows" | "single";

/** Enough of a payload for all that is read here, of which an error's message is the longest. */
export const ANSWER_HEAD_BYTES = 528;

const STATUS = { inTransaction: 0x1, autocommit: 0x2, moreResults: 0x8, cursorExists: 0x40 } as const;

/** In place of an error's code, it marks MariaDB's report of progress. */
const PROGRESS = 0xffff;

/** The error that rolls back a whole transaction. */
const DEADLOCK = 1213;

/** In an OK packet, the status follows the count of rows and the last id. */
function statusOfOk(head: Buffer): number {
  const skip = (at: number): number => at + 1 + (INTEGER_BYTES[head[at] ?? 0] ?? 0);
  return head.readUInt16LE(skip(skip(1)));
}

type Step = Omit<ReplyPiece, "length">;

/** Finds where each of one connection's answers ends. */
export class Answers {
  /** Without it, any statement opens a transaction. */
  isAutocommit = true;
  /** The id that the last `prepared` answer gave its statement. */
  statementId = 0;
  /** As the server last said. An error does not say. */
  #inTransaction = false;
  #within: "columns" | "rows" | undefined;
  /** Packets still to come of a `prepared` answer. */
  #owed = 0;
  /** Whether the last packet was full, so that the next is the rest of it. */
  #isContinued = false;

  /** With `hasEof`, each list of columns and rows is closed by the protocol's older EOF packet. */
  read(head: Buffer, size: number, kind: AnswerKind, hasEof: boolean): Step {
    const isRest = this.#isContinued;
    this.#isContinued = size === FULL_PAYLOAD;
    if (isRest) return {};
    if (this.#owed > 0) return --this.#owed === 0 ? { outcome: OK } : {};
    const [type] = head;
    if (type === REPLY.error) return this.#error(head.readUInt16LE(1), messageIn(head));
    if (kind === "single") return { outcome: OK };
    if (kind === "prepared") return this.#prepared(head, hasEof);
    if (kind === "login") return type === REPLY.ok ? this.#finish(statusOfOk(head)) : {};
    if (this.#within || kind === "rows") {
      if (type !== REPLY.endOfRows || size === FULL_PAYLOAD) return {};
      const status = hasEof ? head.readUInt16LE(3) : statusOfOk(head);
      if (this.#within !== "columns" || status & STATUS.cursorExists) return this.#finish(status);
      this.#within = "rows";
      return {};
    }
    if (type === REPLY.ok) return this.#finish(statusOfOk(head));
    if (type === REPLY.askForFile) return { isAside: true };
    this.#within = hasEof ? "columns" : "rows";
    return {};
  }

  #error(code: number, message: string): Step {
    if (code === PROGRESS) return {};
    this.#within = undefined;
    if (code === DEADLOCK) this.#inTransaction = false;
    // Without autocommit, the statement that failed may have opened one.
    const inTransaction = this.isAutocommit || code === DEADLOCK ? this.#inTransaction : undefined;
    return { outcome: { kind: "error", code: String(code), message }, inTransaction };
  }

  #prepared(head: Buffer, hasEof: boolean): Step {
    this.statementId = head.readUInt32LE(1);
    for (const count of [head.readUInt16LE(5), head.readUInt16LE(7)]) this.#owed += count + Number(hasEof && count > 0);
    return this.#owed === 0 ? { outcome: OK } : {};
  }

  #finish(status: number): Step {
    this.#within = undefined;
    this.isAutocommit = (status & STATUS.autocommit) !== 0;
    this.#inTransaction = (status & STATUS.inTransaction) !== 0;
    return status & STATUS.moreResults ? {} : { outcome: OK, inTransaction: this.#inTransaction };
  }
}
