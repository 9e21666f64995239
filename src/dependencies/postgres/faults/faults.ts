import type { Wire } from "../../../proxy/protocol.js";
import { NOTHING } from "../../../proxy/rewriter.js";
import type { Change } from "../wire/framer.js";
import { CLIENT, endsBatch, Fields, HEADER_BYTES, IDLE, SERVER, SYNC } from "../wire/messages.js";
import type { Request, Statement } from "../wire/requests.js";
import { disguise, sabotage } from "./error.js";
import {
  asStandby,
  keepReadOnly,
  liftsReadOnly,
  makeReadOnly,
  makeWritable,
  refuseBind,
  reprepare,
} from "./read-only.js";
import { StandbyParameters } from "./standby/parameters.js";
import { standbyError } from "./standby/refusals.js";

/**
 * Whose batch a ReadyForQuery will end. The client must see no reply to `fault` and `heal`, which are ours. `cut` is
 * the first part of a client's batch, which we ended early.
 */
type Batch = "client" | "cut" | "fault" | "heal";

/** What the server sends of its own accord. */
const UNASKED: number[] = [SERVER.parameter, SERVER.notification];

/**
 * Delivers `read-only` and `error` on one connection. Both work by changing what the server is asked, so that the
 * errors and the transaction's state are the server's own. Nothing happens until the client's next request.
 */
export class PostgresFaults {
  /** In the order in which the server will answer. The first is the login. */
  readonly #batches: Batch[] = ["client"];
  #ours = 0;
  #loggedIn = false;
  #inTransaction = false;
  /** The type of the last message that ended a batch, while the client has sent nothing since. */
  #boundary: number | undefined = CLIENT.query;
  /** The statement just bound may have made the transaction writable again. */
  #lifted = false;
  /** Whether the session may still have our settings. */
  #changed = false;
  /** Whether the client had made its session read-only itself. */
  #readOnlyByChoice = false;
  #sabotaged = false;
  /** Statements that were prepared under `read-only`, and so answer as a standby already. */
  readonly #adapted = new WeakSet<Statement>();
  readonly #parameters = new StandbyParameters();

  constructor(private readonly wire: Pick<Wire, "fault">) {}

  get editsRequests(): boolean {
    const kind = this.wire.fault?.kind;
    return kind === "read-only" || kind === "error" || this.#changed;
  }

  get editsReplies(): boolean {
    return this.#ours > 0 || this.#sabotaged || this.#changed || this.#joiningStandby();
  }

  wantsReply(type: number): boolean {
    return type === SERVER.ready || type === SERVER.parameter || type === SERVER.error || this.#answeringUs();
  }

  /** Whether a reply that comes now is to something of ours, and not to what the client sent. */
  ownsReply(type: number): boolean {
    return this.#answeringUs() || (type === SERVER.ready && this.#batches[0] === "cut");
  }

  fromClient(head: Buffer, request: Request | undefined, held: boolean): Change | undefined {
    const type = head[0] ?? 0;
    const change = held && request ? this.#change(type, request) : undefined;
    // The server ignores a Sync that follows the Execute of a COPY FROM.
    if ((type === CLIENT.copyDone || type === CLIENT.copyFail) && this.#boundary === CLIENT.sync) {
      this.#batches.pop();
      this.#boundary = undefined;
    } else if (endsBatch(type)) {
      this.#batches.push("client");
      this.#boundary = type;
    } else if (request || type === CLIENT.execute || type === CLIENT.describe || type === CLIENT.close) {
      this.#boundary = undefined;
    }
    return change;
  }

  fromServer(head: Buffer): Change | undefined {
    const type = head[0] ?? 0;
    if (type === SERVER.ready) return this.#ready(head[HEADER_BYTES] === IDLE);
    if (type === SERVER.parameter) return this.#parameter(new Fields(head));
    const fatal = type === SERVER.error && head.includes("\0VFATAL\0");
    if (this.#answeringUs() && !UNASKED.includes(type) && !fatal) return { instead: NOTHING };
    return type === SERVER.error ? { instead: disguise(head) ?? standbyError(head) } : undefined;
  }

  #joiningStandby(): boolean {
    return !this.#loggedIn && this.wire.fault?.kind === "read-only";
  }

  #answeringUs(): boolean {
    return this.#batches[0] === "fault" || this.#batches[0] === "heal";
  }

  #change(type: number, request: Request): Change {
    if (this.wire.fault?.kind === "read-only") return this.#readOnly(type, request);
    const healing = this.#changed && this.#boundary !== undefined;
    const before = healing ? this.#own("heal", makeWritable(this.#readOnlyByChoice)) : undefined;
    if (this.wire.fault?.kind !== "error") return { before };
    const instead = sabotage(type, request, this.#inTransaction);
    this.#sabotaged ||= instead !== undefined;
    return { before, instead };
  }

  /** The settings go ahead of every batch, so it does not matter what the client did to them in the last one. */
  #readOnly(type: number, request: Request): Change {
    const { statement } = request;
    const sql = statement?.sql ?? "";
    if (statement && type === CLIENT.parse) this.#adapted.add(statement);
    const replaced = statement && type === CLIENT.bind && !this.#adapted.has(statement) && reprepare(request);
    const midBatch = this.#boundary === undefined;
    const before: Buffer[] = [];
    // A batch that began before the fault may have written, and cutting it would commit that half.
    if (!midBatch || this.#lifted || (replaced && this.#changed)) {
      if (midBatch) before.push(this.#own("cut", NOTHING));
      before.push(this.#own("fault", Buffer.concat([makeReadOnly(), replaced || NOTHING])));
      this.#changed = true;
    }
    const refused = type === CLIENT.bind ? refuseBind(sql) : undefined;
    this.#lifted = type === CLIENT.bind && !refused && liftsReadOnly(sql);
    if (type === CLIENT.bind) return { before: Buffer.concat(before), instead: refused };
    return { before: Buffer.concat(before), instead: type === CLIENT.query ? keepReadOnly(sql) : asStandby(request) };
  }

  #own(batch: Batch, messages: Buffer): Buffer {
    this.#batches.push(batch);
    this.#ours++;
    return Buffer.concat([messages, SYNC]);
  }

  #ready(idle: boolean): Change | undefined {
    const batch = this.#batches.shift() ?? "client";
    this.#loggedIn = true;
    this.#inTransaction = !idle;
    if (this.#batches.length === 0 && this.#boundary !== undefined) this.#sabotaged = false;
    if (batch === "client") return undefined;
    this.#ours--;
    // Inside a transaction, a rollback could still bring our settings back.
    if (batch === "heal" && idle && !this.#batches.includes("fault")) this.#changed = false;
    return { instead: batch === "cut" ? NOTHING : this.#parameters.announce(batch === "fault") };
  }

  #parameter(fields: Fields): Change | undefined {
    const [name, value] = [fields.string(), fields.string()];
    if (name === "default_transaction_read_only" && !(this.#changed && this.#loggedIn))
      this.#readOnlyByChoice = value === "on";
    const instead = this.#parameters.hear(name, value, this.#joiningStandby());
    // The session has to be told when the fault is over, even if it runs nothing until then.
    this.#changed ||= instead !== undefined;
    return { instead };
  }
}
