import type { Socket } from "node:net";
import { greet } from "../wire/greet.js";
import { errorResponse } from "../wire/messages.js";
import { ENCRYPTED } from "../wire/session.js";

const TOO_MANY = errorResponse("FATAL", "53300", "sorry, too many clients already");

/** An error sent before the startup packet would reach the client as a TLS failure, with no code. */
export function refuse(client: Socket, undeliverable: (reason: string) => void): void {
  greet(client, ({ kind }) => {
    if (kind === "encrypted") undeliverable(ENCRYPTED);
    if (client.writable) client.end(kind === "startup" ? TOO_MANY : "");
  });
}
