import type { Handler, Protocol, Wire } from "../../proxy/protocol.js";
import { type Decoder, NOTHING } from "../../proxy/rewriter.js";
import { rewritingHandler } from "../../proxy/rewriting-handler.js";
import { CallHandler } from "../calls/handler.js";
import type { Reporter } from "../calls/reporter.js";
import { MONGODB_DIALECT } from "./dialect.js";
import { BODY_OFFSET, encodeMessage, FAILURE, OPERATION, readHeader, UNREADABLE, wantsReply } from "./messages.js";

/** Enough for any command's name, and for the whole of a monitor's `hello`. */
const PEEK_BYTES = 1024;

/** Spared by `error`, so that calls get as far as failing and no transaction outlasts the fault. */
const HOUSEKEEPING = /^(saslStart|saslContinue|authenticate|abortTransaction|endSessions)$/;

function isCall(message: Buffer): boolean {
  // Past the body's length and the type of its first field. A message that opens with a batch of documents is a write.
  const nameStart = BODY_OFFSET + 5;
  const name =
    message[BODY_OFFSET - 1] === 0 ? message.toString("latin1", nameStart, message.indexOf(0, nameStart)) : "";
  // A driver's own `hello` belongs to no session. One that the service sends does.
  return /^(hello|ismaster)$/i.test(name) ? message.includes("lsid\0") : !HOUSEKEEPING.test(name);
}

/** A driver waits for each reply before its next request, so ours cannot overtake one of the server's. */
function requestDecoder(wire: Wire): Decoder {
  return (bytes, offset) => {
    const header = readHeader(bytes, offset);
    if (typeof header === "string") return header;
    const { length, operation } = header;
    if (operation !== OPERATION.message && operation !== OPERATION.query) return "unknown";
    // Drivers use the older `query` for their handshake alone.
    if (wire.fault?.kind !== "error" || operation === OPERATION.query) return { length };
    const end = offset + Math.min(length, PEEK_BYTES);
    if (bytes.length < end) return "more";
    const message = bytes.subarray(offset, end);
    if (!isCall(message)) return { length };
    if (wantsReply(message)) wire.toClient(encodeMessage(FAILURE, message.readInt32LE(4)));
    return { length, replacement: NOTHING };
  };
}

function deliverFaults(wire: Wire): Handler {
  return rewritingHandler(wire, { faults: ["error"], obstacle: UNREADABLE, requests: requestDecoder(wire) });
}

export function mongodbProtocol(reporter: Reporter): Protocol {
  return {
    handler: (wire) => new CallHandler(wire, reporter, MONGODB_DIALECT, deliverFaults),
    // A full server hangs up without a word.
    refuse: (client) => void client.end(),
  };
}
