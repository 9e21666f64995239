import type { Handler, Protocol, Wire } from "../../proxy/protocol.js";
import { NOTHING } from "../../proxy/rewriter.js";
import { rewritingHandler } from "../../proxy/rewriting-handler.js";
import { CallHandler } from "../calls/handler.js";
import type { Reporter } from "../calls/reporter.js";
import { MysqlDialect } from "./dialect.js";
import { LongData } from "./long-data.js";
import { COMMAND, FULL_PAYLOAD, HEADER_BYTES, packet, REPLY } from "./packets.js";
import { type ClientPacket, ClientPackets, FAIL, UNREADABLE, withoutLeadingComments } from "./requests.js";

/** Error 1040, which a full server sends in place of its greeting. */
const TOO_MANY = packet(0, [REPLY.error, 0x10, 0x04], "Too many connections");

const FAILING: number[] = [COMMAND.query, COMMAND.ping, COMMAND.prepare, COMMAND.execute, COMMAND.bulkExecute];

/** Spared by `error`: a transaction left open would outlast the fault on a pooled connection. */
const ENDS_TRANSACTION = /^(commit|rollback)\b/i;

/** Room for a comment, as tracing adds, before the first words. */
const PEEK_BYTES = 1024;

export function mysqlProtocol(reporter: Reporter): Protocol {
  return {
    handler: (wire) => new CallHandler(wire, reporter, new MysqlDialect(), deliverFaults),
    refuse: (client) => void client.end(TOO_MANY),
  };
}

function deliverFaults(wire: Wire): Handler {
  const packets = new ClientPackets(PEEK_BYTES);
  const longData = new LongData();
  /** Whether the command at hand has been replaced. */
  let dropping = false;

  function fail({ head, size }: ClientPacket): Buffer | undefined {
    const [command = 0] = head;
    if (command === COMMAND.sendLongData) return NOTHING;
    if (!FAILING.includes(command)) return undefined;
    const text = head.toString("latin1", packets.queryOpening.length);
    if (command === COMMAND.query && ENDS_TRANSACTION.test(withoutLeadingComments(text))) return undefined;
    if (size === FULL_PAYLOAD) return void wire.undeliverable("the service sent a statement of 16 MB or more");
    return packets.query(FAIL);
  }

  return rewritingHandler(wire, {
    faults: ["error"],
    obstacle: UNREADABLE,
    requests(bytes, offset) {
      const sent = packets.read(bytes, offset);
      if (typeof sent === "string") return sent;
      const length = HEADER_BYTES + sent.size;
      if (sent.role !== "command") return { length, replacement: dropping ? NOTHING : undefined };
      const replacement = longData.fails(sent, wire.fault?.kind === "error") ? fail(sent) : undefined;
      dropping = replacement !== undefined;
      return { length, replacement };
    },
    // Nothing after the greeting is read.
    replies: (bytes) => (packets.readGreeting(bytes) === "more" ? "more" : "unknown"),
  });
}
