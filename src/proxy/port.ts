import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";

export const PROXY_HOST = "127.0.0.1";

/**
 * A loopback port that can refuse connections for real, and still stays ours. One private connection is kept
 * accepted on it, and the system hands out no port that has a connection.
 */
export class HeldPort {
  /** Known once `take` has settled. */
  number = 0;
  #listener: Server | undefined;
  #anchor: Socket[] = [];
  #onConnection: (socket: Socket) => void = () => {};

  /** Connections come paused. */
  async take(onConnection: (socket: Socket) => void): Promise<void> {
    await this.listen();
    const outer = connect({ host: PROXY_HOST, port: this.number });
    const inner = await new Promise<Socket>((resolve, reject) => {
      outer.on("error", reject);
      this.#onConnection = (socket) => (socket.remotePort === outer.localPort ? resolve(socket) : socket.destroy());
    });
    this.#anchor = [outer, inner.on("error", () => {})];
    this.#onConnection = onConnection;
  }

  async listen(): Promise<void> {
    if (this.#listener) return;
    const listener = createServer({ allowHalfOpen: true, noDelay: true, pauseOnConnect: true }, (socket) =>
      this.#onConnection(socket),
    );
    await once(listener.listen({ host: PROXY_HOST, port: this.number, backlog: 4096 }), "listening");
    // A failed accept costs that one connection.
    this.#listener = listener.on("error", () => {});
    this.number = (listener.address() as AddressInfo).port;
  }

  /** Takes effect at once. Connections already accepted stay. */
  refuse(): void {
    this.#listener?.close();
    this.#listener = undefined;
  }

  release(): void {
    this.refuse();
    for (const socket of this.#anchor) socket.destroy();
  }
}
