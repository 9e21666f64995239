/** A call is a Query, or a Bind with its first Execute. A Parse alone asks for nothing yet. */

import type { Call, CallOutcome } from "../../../model/call.js";
import { NOTHING } from "../../../proxy/rewriter.js";
import { INTERVENTIONS } from "../../calls/calls.js";
import type { Pipeline } from "../../calls/pipeline.js";
import { OK, SKIPPED, UNKNOWN } from "../../calls/reporter.js";
import { rejected } from "../faults/error.js";
import { boundaryOf } from "../sql/boundary.js";
import type { Change } from "./framer.js";
import { CLIENT, errorCode, errorMessage, HEADER_BYTES, IDLE, message, SERVER } from "./messages.js";
import type { Request } from "./requests.js";

export interface Entry {
  /** A `portal` is answered by its completion, and the others by a ReadyForQuery. A `rollback` is ours. */
  kind: "portal" | "query" | "sync" | "rollback";
  call?: Call;
  /** As it stands, while the end of the batch may still change it. */
  outcome?: CallOutcome;
}

const ROLLBACK = message(CLIENT.query, "ROLLBACK");
const DROP: Change = { instead: NOTHING };

/** ParseComplete, BindComplete, CloseComplete, descriptions and CopyInResponse. A client may wait for these mid-call. */
const PRELIMINARY = new Set(Buffer.from("123tTnG"));

/** Matches one connection's replies to its calls. It is shown only what the client sent, and what it is to get. */
export class PostgresCalls {
  /** The type of the client's last Bind, Execute, Query or Sync. */
  #previous = 0;
  /** After an error the server passes over everything up to a Sync, and the client has not sent that yet. */
  #skipping = false;
  /** Whether a call that is to get an `error` may be unanswered. */
  #failing = false;

  constructor(private readonly pipeline: Pipeline<Entry>) {
    // The login ends as a batch does.
    pipeline.awaited.push({ kind: "sync" });
  }

  get editsReplies(): boolean {
    return this.#failing || this.pipeline.isLosing;
  }

  wantsReply(type: number): boolean {
    const completes = type === SERVER.commandComplete || type === SERVER.suspended || type === SERVER.emptyQuery;
    return completes || type === SERVER.ready || type === SERVER.error || this.editsReplies;
  }

  fromClient(type: number, request: Request | undefined, held: boolean): Change | undefined {
    const previous = this.#previous;
    if (request && type !== CLIENT.parse) return this.#call(type, request, held);
    if (type === CLIENT.execute) {
      if (previous !== CLIENT.bind) this.#await("portal");
    } else if (type === CLIENT.sync || type === CLIENT.functionCall) {
      this.#skipping &&= type !== CLIENT.sync;
      this.#await("sync");
    } else if (type === CLIENT.copyDone || type === CLIENT.copyFail) {
      // The server ignores a Sync that follows the Execute of a COPY FROM.
      if (previous === CLIENT.sync) this.pipeline.awaited.pop();
    } else return undefined;
    this.#previous = type;
    return undefined;
  }

  /** Whether the reply is to a ROLLBACK of ours, which neither the client nor the faults must see. */
  swallows(type: number): boolean {
    if (this.pipeline.awaited.at(0)?.kind !== "rollback") return false;
    if (type === SERVER.ready) this.pipeline.answered(OK);
    return type === SERVER.ready || type === SERVER.commandComplete || type === SERVER.notice;
  }

  fromServer(reply: Buffer): Change | undefined {
    const type = reply[0] ?? 0;
    const isLost = this.pipeline.isAnswerLost && !PRELIMINARY.has(type);
    if (type === SERVER.ready) this.#ready(reply[HEADER_BYTES] !== IDLE);
    else if (type === SERVER.error)
      this.#error({ kind: "error", code: errorCode(reply), message: errorMessage(reply) });
    else if (type === SERVER.suspended || type === SERVER.emptyQuery) this.#complete(OK);
    else if (type === SERVER.commandComplete) {
      this.#complete({ kind: "ok", answer: reply.toString("latin1", HEADER_BYTES, reply.length - 1) });
    }
    return isLost ? DROP : undefined;
  }

  #call(type: number, { statement, values }: Request, held: boolean): Change | undefined {
    const { pipeline } = this;
    const boundary = boundaryOf(statement?.sql ?? "");
    const call = pipeline.begin({
      asked: { kind: "sql", sql: statement?.sql, values, types: statement?.types },
      transaction: pipeline.transactions.next(boundary),
      possible: held ? INTERVENTIONS : undefined,
    });
    if (!call) {
      // A portal that now will never be run gets no answer to wait for.
      if (this.#previous === CLIENT.bind) pipeline.end(pipeline.awaited.pop()?.call, UNKNOWN);
      return { stop: true };
    }
    this.#previous = type;
    const fails = call.intervention === "error";
    // A transaction whose COMMIT fails is over, where any other error leaves it open and aborted.
    const rollsBack = fails && boundary === "ends";
    if (rollsBack) this.#await("rollback");
    this.#await(type === CLIENT.query ? "query" : "portal", call);
    this.#failing ||= fails;
    if (fails) return { instead: Buffer.concat([rollsBack ? ROLLBACK : NOTHING, rejected(type)]) };
    return pipeline.isStopped ? { stop: true } : undefined;
  }

  #await(kind: Entry["kind"], call?: Call): void {
    if (this.#skipping) this.pipeline.end(call, SKIPPED);
    else this.pipeline.awaited.push({ kind, call, outcome: undefined });
  }

  #complete(outcome: CallOutcome): void {
    const { awaited } = this.pipeline;
    const entry = awaited.at(0);
    // A Sync commits what ran outside a transaction, and that can still fail.
    if (entry?.kind === "portal" && awaited.at(1)?.kind !== "sync") this.pipeline.answered(outcome);
    else if (entry) entry.outcome = outcome;
  }

  #error(outcome: CallOutcome): void {
    const { awaited } = this.pipeline;
    const entry = awaited.at(0);
    if (entry?.kind === "query" || entry?.kind === "sync") {
      entry.outcome = outcome;
      return;
    }
    this.pipeline.answered(outcome);
    while (awaited.length > 0 && awaited.at(0)?.kind !== "sync") this.pipeline.answered(SKIPPED);
    this.#skipping = awaited.length === 0;
  }

  #ready(inTransaction: boolean): void {
    const { awaited, transactions } = this.pipeline;
    for (let entry = awaited.at(0); entry; entry = awaited.at(0)) {
      this.pipeline.answered(entry.outcome ?? OK);
      if (entry.kind !== "portal") break;
    }
    if (awaited.length > 0) return;
    transactions.correct(inTransaction);
    this.#failing = false;
  }
}
