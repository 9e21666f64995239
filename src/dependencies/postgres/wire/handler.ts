import type { Handler, Wire } from "../../../proxy/protocol.js";
import { NOTHING } from "../../../proxy/rewriter.js";
import { TLS_HANDSHAKE } from "../../../proxy/sockets.js";
import { Pipeline } from "../../calls/pipeline.js";
import type { Reporter } from "../../calls/reporter.js";
import { PostgresFaults } from "../faults/faults.js";
import { type Entry, PostgresCalls } from "./calls.js";
import { type Change, Framer } from "./framer.js";
import { CLIENT, FLUSH, HEADER_BYTES, SERVER } from "./messages.js";
import { NO_ENCRYPTION, readOpening } from "./opening.js";
import { READ_BYTES, Requests } from "./requests.js";

export const ENCRYPTED = "the service's connection to Postgres uses TLS";
const GARBLED = "the connection does not follow the Postgres protocol";

/** Follows one connection. With no fault or trap on, every byte is relayed as it came. */
export class PostgresHandler implements Handler {
  readonly #faults: PostgresFaults;
  readonly #pipeline: Pipeline<Entry>;
  readonly #calls: PostgresCalls;
  readonly #requests = new Requests();
  readonly #server: Framer;
  /** Set by the startup packet. */
  #client: Framer | undefined;
  #opening = NOTHING;
  /** The client has asked for encryption, and the server's answer is a single byte. */
  #negotiating = false;
  /** Why bytes are only relayed. Empty for a cancel request, where there is nothing to miss. */
  #blind: string | undefined;

  constructor(
    private readonly wire: Wire,
    private readonly reporter: Reporter,
  ) {
    this.#faults = new PostgresFaults(wire);
    this.#pipeline = new Pipeline(wire, reporter);
    this.#calls = new PostgresCalls(this.#pipeline);
    this.#server = new Framer({
      editing: () => this.#faults.editsReplies || this.#calls.editsReplies,
      wants: (type) => (this.#calls.wantsReply(type) || this.#faults.wantsReply(type) ? READ_BYTES : 0),
      read: (head, _whole, held) => this.#readReply(head, held),
    });
  }

  fromClient(chunk: Buffer): void | Promise<void> {
    if (this.#pipeline.isStopped) return;
    if (this.#blind === undefined) {
      return this.#client ? this.#send(this.#client, this.#client.push(chunk)) : this.#open(chunk);
    }
    this.wire.toServer(chunk);
    if (this.#blind) this.reporter.unread(this.#blind);
  }

  fromServer(chunk: Buffer): void {
    if (this.#negotiating && chunk[0] !== NO_ENCRYPTION[0]) this.#goBlind(ENCRYPTED);
    const answerBytes = this.#negotiating ? 1 : 0;
    this.#negotiating = false;
    if (answerBytes) this.wire.toClient(chunk.subarray(0, answerBytes));
    const bytes = this.#server.push(answerBytes ? chunk.subarray(answerBytes) : chunk);
    if (bytes.length > 0) this.wire.toClient(bytes);
    if (this.#server.lost && this.#blind === undefined) this.#goBlind(GARBLED);
    this.#pipeline.cutIfDue();
  }

  ended(side: "client" | "server"): void {
    const held = (side === "client" ? this.#client : this.#server)?.flush() ?? NOTHING;
    if (held.length > 0) this.wire[side === "client" ? "toServer" : "toClient"](held);
  }

  faultChanged(): void {
    const kind = this.wire.fault?.kind;
    if (this.#blind && (kind === "read-only" || kind === "error")) this.wire.undeliverable(this.#blind);
  }

  closed(): void {
    this.#pipeline.closed();
  }

  #send(client: Framer, bytes: Buffer): void | Promise<void> {
    const pipeline = this.#pipeline;
    this.wire.toServer(bytes);
    if (client.lost) this.#goBlind(GARBLED);
    // The server keeps its answers until a Sync, and the one of this batch is not going to come.
    if (pipeline.isEnding) this.wire.toServer(FLUSH);
    pipeline.cutIfDue();
    if (pipeline.isStopped) return pipeline.afterHold(() => this.#send(client, client.resume()));
  }

  #open(chunk: Buffer): void | Promise<void> {
    const before = this.#opening.length;
    this.#opening = Buffer.concat([this.#opening, chunk]);
    const opening = readOpening(this.#opening);
    const end = "length" in opening ? opening.length - before : chunk.length;
    this.wire.toServer(chunk.subarray(0, end));
    if (opening.kind === "incomplete") return;
    if (opening.kind === "unknown") this.#goBlind(this.#opening[0] === TLS_HANDSHAKE ? ENCRYPTED : GARBLED);
    else if (opening.kind === "startup") this.#client = this.#follow(opening.parameters);
    else if (opening.kind === "encryption") this.#negotiating = true;
    else this.#goBlind("");
    this.#opening = NOTHING;
    if (end < chunk.length) return this.fromClient(chunk.subarray(end));
  }

  #follow(startup: Map<string, string>): Framer {
    this.#pipeline.connection.startup = Object.fromEntries(startup);
    return new Framer({
      editing: () => this.#faults.editsRequests || this.#pipeline.isWary,
      wants: (type) => (type === CLIENT.copyData ? 0 : READ_BYTES),
      read: (head, whole, held) => this.#readRequest(head, whole, held),
    });
  }

  #readRequest(head: Buffer, whole: boolean, held: boolean): Change | undefined {
    const type = head[0] ?? 0;
    const request = head.length > HEADER_BYTES ? this.#requests.read(head, whole) : undefined;
    const trapped = this.#calls.fromClient(type, request, held);
    const faulted = this.#faults.fromClient(head, request, held);
    if (!held) return undefined;
    // A Parse takes locks and a snapshot, so it waits with the call that it prepares.
    return { ...faulted, ...trapped, leadsOn: type === CLIENT.parse || type === CLIENT.describe };
  }

  #readReply(head: Buffer, held: boolean): Change | undefined {
    const type = head[0] ?? 0;
    if (this.#faults.ownsReply(type)) return this.#faults.fromServer(head);
    if (this.#calls.swallows(type)) return { instead: NOTHING };
    const change = this.#faults.fromServer(head);
    const shown = (held && type === SERVER.error && change?.instead) || head;
    return this.#calls.fromServer(shown) ?? change;
  }

  #goBlind(reason: string): void {
    this.#blind = reason;
    this.#pipeline.giveUp();
    this.ended("client");
    this.ended("server");
    this.faultChanged();
  }
}
