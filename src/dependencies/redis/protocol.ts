import type { Handler, Protocol, Wire } from "../../proxy/protocol.js";
import { rewritingHandler } from "../../proxy/rewriting-handler.js";
import { CallHandler } from "../calls/handler.js";
import type { Reporter } from "../calls/reporter.js";
import type { CommandTable } from "./commands.js";
import { RedisDialect } from "./dialect.js";
import { marker, markerIn } from "./markers.js";
import { type Pretence, replyDecoder } from "./replies.js";
import { type Command, type Edit, requestDecoder, UNREADABLE } from "./requests.js";
import { tellsRole } from "./role.js";

/** Spared by `error`: a driver does not repeat these, so failing one would spoil the connection beyond the fault. */
const HOUSEKEEPING = new Set(["hello", "auth", "select", "client", "multi", "exec", "discard", "reset", "quit"]);
const SCRIPTS = new Set(["eval", "evalsha", "fcall"]);

/** `table` gives the server's commands, or the reason why they are not known. */
export function redisProtocol(reporter: Reporter, table: () => CommandTable | string): Protocol {
  return {
    handler: (wire) =>
      new CallHandler(wire, reporter, new RedisDialect(), (inner) => new RedisFaults(inner, table).handler),
    refuse: (client) => void client.end("-ERR max number of clients reached\r\n"),
  };
}

class RedisFaults {
  readonly handler: Handler;
  /** The commands of the open transaction. */
  #queued: Command[] | undefined;
  readonly #pretence: Pretence = { awaitedRoles: [], scriptsWereRenamed: false };

  constructor(
    private readonly wire: Wire,
    private readonly table: () => CommandTable | string,
  ) {
    this.handler = rewritingHandler(wire, {
      faults: ["read-only", "error"],
      obstacle: UNREADABLE,
      requests: requestDecoder((command) => this.#onCommand(command)),
      replies: replyDecoder(this.#pretence),
      needsReplies: true,
      faultChanged: () => {
        if (wire.fault?.kind !== "read-only") this.#pretence.awaitedRoles = [];
      },
    });
  }

  #onCommand(command: Command): Edit | undefined {
    const edit = this.#editFor(command);
    const { name } = command;
    if (name === "multi") this.#queued ??= [];
    else if (name === "exec" || name === "discard" || name === "reset") this.#queued = undefined;
    else if (!edit) this.#queued?.push(command);
    return edit;
  }

  #editFor(command: Command): Edit | undefined {
    const kind = this.wire.fault?.kind;
    if (kind === "error") return this.#fail(command);
    return kind === "read-only" ? this.#actAsReplica(command) : undefined;
  }

  #fail({ name }: Command): Edit | undefined {
    if (name === "exec" && this.#queued) return { prefix: marker("abort") };
    return HOUSEKEEPING.has(name) || markerIn(name) ? undefined : { replacement: marker("failed") };
  }

  /** The server itself is never changed. Unlike on a real replica, a script cannot `PUBLISH`. */
  #actAsReplica(command: Command): Edit | undefined {
    const table = this.table();
    if (typeof table === "string") return void this.wire.undeliverable(table);
    const writes = ({ name, subcommand }: Command): boolean =>
      table.get(`${name}|${subcommand}`) ?? table.get(name) ?? false;
    const { name } = command;
    if (writes(command)) return { replacement: marker("readonly") };
    if (name === "exec" && this.#queued?.some(writes)) return { prefix: marker("abort") };
    if (tellsRole(name)) this.#pretence.awaitedRoles.push(name);
    if (!SCRIPTS.has(name)) return undefined;
    if (!table.has(`${name}_ro`))
      return void this.wire.undeliverable("before version 7, Redis cannot run a script read-only");
    this.#pretence.scriptsWereRenamed = true;
    return { rename: `${name}_ro` };
  }
}
