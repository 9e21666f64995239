import type { Call, CallOutcome, Connection } from "../../model/call.js";
import type { Wire } from "../../proxy/protocol.js";
import { Queue } from "../../util/queue.js";
import { type Arrival, type Reporter, SKIPPED, UNKNOWN } from "./reporter.js";
import { Transactions } from "./transactions.js";

/** A request whose answer is due. Not every request is a call. */
export interface Awaited {
  call?: Call;
}

/**
 * The calls of one relayed connection, whose server answers in order. It keeps the order of `hold`, `hang`, `cut` and
 * `lost`. The protocol's part is to stop reading the client when told to, to make an `error`, and to drop a lost answer.
 */
export class Pipeline<Entry extends Awaited> {
  readonly connection: Connection;
  readonly transactions: Transactions;
  readonly awaited = new Queue<Entry>();
  /** The call in which the connection ends: one that hangs, or is cut or lost. */
  #last: Call | undefined;
  #held: { call: Call; released: Promise<void> } | undefined;
  #isStopped = false;

  constructor(
    private readonly wire: Pick<Wire, "cut">,
    private readonly reporter: Reporter,
  ) {
    this.connection = reporter.connection();
    this.transactions = new Transactions(this.connection);
  }

  /** Whether a request has to be read before any of it is sent. */
  get isWary(): boolean {
    return this.reporter.log.isArmed || this.#last !== undefined;
  }

  /** Whether the call that began last, and all behind it, must stay unsent. */
  get isStopped(): boolean {
    return this.#isStopped;
  }

  /** Whether it is stopped for good, with a reset to come once the server has answered what it was sent. */
  get isEnding(): boolean {
    return this.#isStopped && this.#last !== undefined && this.#last.intervention !== "hang";
  }

  /** Whether a lost call has been sent. */
  get isLosing(): boolean {
    return this.#last?.intervention === "lost";
  }

  /** Whether what the server sends now is the lost call's answer, or comes after it. */
  get isAnswerLost(): boolean {
    return this.isLosing && (this.awaited.at(0)?.call === this.#last || this.#last?.outcome !== undefined);
  }

  /** Reports a call, and gives it if it is to be sent, now or after a hold. Look at `isStopped` next. */
  begin(arrival: Arrival): Call | undefined {
    if (this.#last) {
      this.#isStopped = true;
      return undefined;
    }
    const { call, released } = this.reporter.begin(this.connection, arrival);
    const way = call.intervention;
    if (!released || way === "error") return call;
    if (way === "hold") this.#held = { call, released };
    else this.#last = call;
    this.#isStopped = way !== "lost";
    if (way === "hold" || way === "lost") return call;
    if (way === "hang") void released.then(() => this.wire.cut());
    this.reporter.end(call, SKIPPED);
    return undefined;
  }

  /** For a call that will get no answer. */
  end(call: Call | undefined, outcome: CallOutcome): void {
    if (call) this.reporter.end(call, outcome);
  }

  /** Ends the oldest request. */
  answered(outcome: CallOutcome): void {
    this.end(this.awaited.shift()?.call, outcome);
  }

  /** If a call is held, runs `resume` once it is released. For the handler to return, so that the client waits. */
  afterHold(resume: () => void | Promise<void>): void | Promise<void> {
    return this.#held?.released.then(() => {
      if (!this.#held) return;
      this.#held = undefined;
      this.#isStopped = false;
      return resume();
    });
  }

  /** Call it whenever the client has been sent all that was read of the answers. */
  cutIfDue(): void {
    const last = this.#last;
    if (!last?.outcome || last.intervention === "hang") return;
    if (last.intervention === "lost" || this.awaited.length === 0) this.wire.cut();
  }

  /** No more answers will be read. */
  giveUp(): void {
    while (this.awaited.length > 0) this.answered(UNKNOWN);
  }

  closed(): void {
    this.connection.isClosed = true;
    this.transactions.correct(false);
    this.end(this.#held?.call, SKIPPED);
    this.#held = undefined;
    this.giveUp();
  }
}
