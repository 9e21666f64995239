import type { Call, CallOutcome, Connection, MailRequest } from "../../model/call.js";
import { INTERVENTIONS } from "../calls/calls.js";
import type { Released } from "../calls/log.js";
import { type Reporter, SKIPPED, UNKNOWN } from "../calls/reporter.js";
import type { Reply } from "./replies.js";

/** The commands that make the server forget a mail which was begun. */
const STARTS_OVER = ["RSET", "EHLO", "HELO", "QUIT"];

function addressIn(command: string): string {
  const [, bracketed, bare = ""] = /:\s*(?:<([^>]*)>|(\S*))/.exec(command) ?? [];
  return bracketed ?? bare;
}

/** Logs the mails of one connection. Each is one call, from its `MAIL` to the answer to its text. */
export class MailCalls {
  readonly #connection: Connection;
  #open: { call: Call; asked: MailRequest; isSent?: true; refusal?: CallOutcome } | undefined;

  constructor(private readonly reporter: Reporter) {
    this.#connection = reporter.connection();
  }

  /** The mail that is under way. */
  get current(): Call | undefined {
    return this.#open?.call;
  }

  begin(command: string): { call: Call; released?: Released } {
    const asked: MailRequest = { kind: "mail", sender: addressIn(command), recipients: [] };
    const begun = this.reporter.begin(this.#connection, { asked, possible: INTERVENTIONS });
    this.#open = { call: begun.call, asked };
    return begun;
  }

  /** All of its text has gone to the server. */
  sent(message: Buffer | undefined): void {
    if (!this.#open) return;
    this.#open.asked.message = message;
    this.#open.isSent = true;
  }

  answered(verb: string, command: string, { code }: Reply): void {
    const open = this.#open;
    if (!open) return;
    const refusal: CallOutcome | undefined = code >= 400 ? { kind: "error", code: String(code) } : undefined;
    if (open.isSent) this.#end(refusal ?? { kind: "ok", answer: String(code) });
    else if (refusal && (verb === "MAIL" || verb === "DATA")) this.#end(open.refusal ?? refusal);
    else if (verb === "RCPT" && refusal) open.refusal = refusal;
    else if (verb === "RCPT") open.asked.recipients.push(addressIn(command));
    else if (STARTS_OVER.includes(verb)) this.abandon();
  }

  /** Nothing more will be read of the mail that is under way. */
  abandon(): void {
    this.#end(this.#open?.isSent ? UNKNOWN : (this.#open?.refusal ?? SKIPPED));
  }

  closed(): void {
    this.#connection.isClosed = true;
    this.abandon();
  }

  #end(outcome: CallOutcome): void {
    const call = this.current;
    this.#open = undefined;
    if (call) this.reporter.end(call, outcome);
  }
}
