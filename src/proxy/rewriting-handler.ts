import type { FaultKind } from "../model/fault.js";
import type { Handler, Wire } from "./protocol.js";
import { type Decoder, Rewriter } from "./rewriter.js";

/** How a protocol delivers its own faults by editing the bytes. */
export interface Rewriting {
  faults: FaultKind[];
  /** Why they cannot be delivered once the requests are past reading. */
  obstacle: string;
  requests: Decoder;
  /** Without it, replies pass unread. */
  replies?: Decoder;
  /** Set if an edited request needs its reply edited too, so that none may be once the replies are past reading. */
  needsReplies?: true;
  faultChanged?(): void;
}

export function rewritingHandler(wire: Wire, rewriting: Rewriting): Handler {
  const { faults, obstacle, needsReplies } = rewriting;
  const requests = new Rewriter(rewriting.requests, (bytes) => wire.toServer(bytes));
  const replies = rewriting.replies && new Rewriter(rewriting.replies, (bytes) => wire.toClient(bytes));
  const admitBlindness = (): void => {
    if (requests.opaque && wire.fault && faults.includes(wire.fault.kind)) wire.undeliverable(obstacle);
  };
  return {
    fromClient(chunk) {
      if (needsReplies && replies?.opaque) requests.opaque = true;
      requests.push(chunk);
      admitBlindness();
    },
    fromServer: (chunk) => (replies ? replies.push(chunk) : wire.toClient(chunk)),
    ended: (side) => (side === "client" ? requests : replies)?.flush(),
    faultChanged() {
      rewriting.faultChanged?.();
      admitBlindness();
    },
  };
}
