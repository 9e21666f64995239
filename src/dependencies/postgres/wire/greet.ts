import type { Socket } from "node:net";
import { NOTHING } from "../../../proxy/rewriter.js";
import { TLS_HANDSHAKE } from "../../../proxy/sockets.js";
import { NO_ENCRYPTION, readOpening } from "./opening.js";

export type Greeting =
  | { kind: "startup"; parameters: Map<string, string> }
  /** `read` is as much of the request as has come. */
  | { kind: "cancel"; read: Buffer }
  /** The client would talk only through TLS. */
  | { kind: "encrypted" }
  | { kind: "other" };

/** Plays a server without TLS, up to the client's startup packet. `greeted` is called once. */
export function greet(client: Socket, greeted: (greeting: Greeting) => void): void {
  let received = NOTHING;
  let declined = false;
  const finish = (greeting: Greeting): void => {
    client.off("data", onData).off("close", onClose);
    greeted(greeting);
  };
  const onClose = (): void => finish({ kind: declined ? "encrypted" : "other" });
  const onData = (chunk: Buffer): void => {
    received = Buffer.concat([received, chunk]);
    const opening = readOpening(received);
    if (opening.kind === "encryption") {
      declined = true;
      received = received.subarray(opening.length);
      client.write(NO_ENCRYPTION);
      onData(NOTHING);
    } else if (opening.kind === "startup") finish(opening);
    else if (opening.kind === "cancel") finish({ kind: "cancel", read: received });
    else if (opening.kind !== "incomplete") finish({ kind: received[0] === TLS_HANDSHAKE ? "encrypted" : "other" });
  };
  client.on("data", onData).on("close", onClose);
}
