import type { Handler, Wire } from "../../proxy/protocol.js";
import { NOTHING } from "../../proxy/rewriter.js";
import { TLS_HANDSHAKE } from "../../proxy/sockets.js";
import type { Reporter } from "../calls/reporter.js";
import { MailCalls } from "./mail-calls.js";
import { Message } from "./message.js";
import { firstReply, LOCAL_ERROR, type Reply, withoutExtensions } from "./replies.js";

const UNREADABLE = "the service speaks TLS to it, or sends mail in chunks";

/** Far more than any command or reply. */
const LONGEST_LINE = 64 * 1024;

/** Spared by `error`, so that no half of a mail outlasts the fault. */
const HOUSEKEEPING = ["RSET", "QUIT"];

/** The verb is empty for the greeting, a part of a login, and the text of a mail. */
interface Command {
  verb: string;
  line: string;
}

const NO_COMMAND: Command = { verb: "", line: "" };

/** Relays one command at a time, also of a client that pipelines, so that it is known what each reply answers. */
export class SmtpHandler implements Handler {
  readonly #mails: MailCalls;
  #unsent = NOTHING;
  #unanswered = "";
  #awaited: Command | undefined = NO_COMMAND;
  #message: Message | undefined;
  /** Whether a mail is held or hangs. */
  #isTrapped = false;
  #isLoggingIn = false;
  #isOpaque = false;
  /** Called once all that the client has sent is dealt with. */
  #onIdle = (): void => {};

  /** A local server's offer of TLS is hidden, so that mail can be read. A login to any other has to stay private. */
  constructor(
    private readonly wire: Wire,
    private readonly reporter: Reporter,
    private readonly isLocal: boolean,
  ) {
    this.#mails = new MailCalls(reporter);
  }

  fromClient(chunk: Buffer): void {
    this.#unsent = this.#unsent.length === 0 ? chunk : Buffer.concat([this.#unsent, chunk]);
    if (this.#isOpaque || (this.#unsent[0] === TLS_HANDSHAKE && !this.#message)) this.#giveUp();
    else this.#advance();
  }

  fromServer(chunk: Buffer): void {
    this.#unanswered += chunk.toString("latin1");
    while (!this.#isOpaque) {
      const reply = firstReply(this.#unanswered);
      if (!reply) break;
      this.#unanswered = this.#unanswered.slice(reply.text.length);
      this.#answer(reply);
    }
    if (this.#isOpaque || this.#unanswered.length > LONGEST_LINE) this.#giveUp();
    else this.#advance();
  }

  /** A client may send its last commands and its FIN at once. One that hangs up on a trap has given up its mail. */
  ended(side: "client" | "server"): void | Promise<void> {
    if (side === "server") return this.#onIdle();
    if (this.#isTrapped) return this.wire.reset();
    if (this.#unsent.length === 0) return;
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      this.#advance();
    });
  }

  faultChanged(): void {
    if (this.#isOpaque && this.wire.fault?.kind === "error") this.wire.undeliverable(UNREADABLE);
  }

  closed(): void {
    this.#mails.closed();
    this.#onIdle();
  }

  #advance(): void {
    while (!this.#awaited && !this.#isOpaque) {
      const length = this.#message ? this.#message.take(this.#unsent) : this.#unsent.indexOf("\n") + 1;
      if (length === 0) break;
      const bytes = this.#unsent.subarray(0, length);
      this.#unsent = this.#unsent.subarray(length);
      if (this.#message) this.#sendText(bytes, this.#message);
      else this.#sendCommand(bytes);
    }
    if (this.#awaited) return;
    if (this.#isOpaque || this.#unsent.length > LONGEST_LINE) this.#giveUp();
    this.#onIdle();
  }

  #sendText(bytes: Buffer, message: Message): void {
    this.wire.toServer(bytes);
    if (!message.isComplete) return;
    this.#mails.sent(message.content);
    this.#message = undefined;
    this.#awaited = NO_COMMAND;
  }

  #sendCommand(bytes: Buffer): void {
    const line = String(bytes);
    const verb = this.#isLoggingIn ? "" : (/^\w+/.exec(line)?.[0].toUpperCase() ?? "");
    this.#isOpaque = verb === "BDAT";
    this.#awaited = this.#isOpaque ? undefined : { verb, line };
    // The server refuses a second `MAIL`, and goes on with the first.
    if (verb === "MAIL" && this.#mails.current) this.#awaited = NO_COMMAND;
    const { call, released } = this.#awaited?.verb === "MAIL" ? this.#mails.begin(line) : {};
    this.#isTrapped = call?.intervention !== undefined;
    const send = (): void => {
      this.#isTrapped = false;
      const isFaulted = this.wire.fault?.kind === "error" && !!verb && !this.#isOpaque && !HOUSEKEEPING.includes(verb);
      if (isFaulted || call?.intervention === "error") this.#answer(LOCAL_ERROR);
      else this.wire.toServer(bytes);
    };
    switch (call?.intervention) {
      case "hold":
        void released?.then(send).then(() => this.#advance());
        break;
      case "hang":
        this.#mails.abandon();
        void released?.then(() => this.wire.cut());
        break;
      case "cut":
        this.#mails.abandon();
        this.wire.cut();
        break;
      default:
        send();
    }
  }

  #answer(reply: Reply): void {
    const { verb, line } = this.#awaited ?? NO_COMMAND;
    const mail = this.#mails.current;
    this.#mails.answered(verb, line, reply);
    if (mail?.intervention === "lost" && mail.outcome) {
      this.#awaited = NO_COMMAND;
      this.wire.cut();
      return;
    }
    this.#awaited = undefined;
    this.#isLoggingIn = reply.code === 334;
    this.#isOpaque = verb === "STARTTLS" && reply.code === 220;
    if (reply.code === 354) this.#message = new Message();
    const hidden = ["CHUNKING", "BINARYMIME", ...(this.isLocal ? ["STARTTLS"] : [])];
    const { text } = verb === "EHLO" ? withoutExtensions(reply, hidden) : reply;
    this.wire.toClient(Buffer.from(text, "latin1"));
  }

  /** Relays all untouched, from here on. */
  #giveUp(): void {
    this.#isOpaque = true;
    this.#awaited = undefined;
    this.#mails.abandon();
    this.reporter.unread(UNREADABLE);
    this.faultChanged();
    if (this.#unsent.length > 0) this.wire.toServer(this.#unsent);
    if (this.#unanswered) this.wire.toClient(Buffer.from(this.#unanswered, "latin1"));
    [this.#unsent, this.#unanswered] = [NOTHING, ""];
  }
}
