import type { Socket } from "node:net";
import { dial, type Upstream } from "../../proxy/sockets.js";

/** Strict turn-taking with a server, for the few messages that firedrill sends on its own account. */
export interface Conversation {
  send(bytes: Buffer | string): void;
  /** The next `length` bytes. */
  read(length: number): Promise<Buffer>;
}

const SILENCE_MS = 30_000;
const READY_CHECK_MS = 2000;

/** Lends `talk` the socket, and closes it afterwards. Rejects if the server hangs up or falls silent. */
export async function converse<T>(
  socket: Socket,
  talk: (conversation: Conversation) => Promise<T>,
  silenceMs = SILENCE_MS,
): Promise<T> {
  socket.on("error", () => {}).setTimeout(silenceMs, () => socket.destroy(new Error("the server did not answer")));
  const chunks: AsyncIterator<Buffer> = socket[Symbol.asyncIterator]();
  let unread = Buffer.alloc(0);
  async function read(length: number): Promise<Buffer> {
    while (unread.length < length) {
      const { done, value } = await chunks.next();
      if (done) throw new Error("the server closed the connection");
      unread = Buffer.concat([unread, value]);
    }
    const bytes = unread.subarray(0, length);
    unread = unread.subarray(length);
    return bytes;
  }
  try {
    return await talk({ send: (bytes) => void socket.write(bytes), read });
  } finally {
    socket.destroy();
  }
}

/** Whether a server that may still be starting says yes to the question. To hang up or stay silent is a no. */
export function saysReady(server: Upstream, ask: (conversation: Conversation) => Promise<unknown>): Promise<boolean> {
  return converse(dial(server), ask, READY_CHECK_MS).then(Boolean, () => false);
}
