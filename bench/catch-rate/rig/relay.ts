import { connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./program.js";

interface Trap {
  pattern: RegExp;
  /** How many more times it springs. */
  times: number;
  spring(client: Socket): unknown;
}

/** Passes bytes between the service and one of its stores, until it is told to do otherwise. */
export class Relay {
  /** `down` resets new connections, and `hang` swallows what is sent. */
  #state: "up" | "down" | "hang" = "up";
  readonly #clients = new Set<Socket>();
  readonly #traps: Trap[] = [];
  readonly #server = createServer({ noDelay: true }, (client) => this.#pass(client).catch(() => client.destroy()));
  port = 0;

  private constructor(private readonly target: number) {}

  static async to(target: number): Promise<Relay> {
    const relay = new Relay(target);
    relay.port = await listen(relay.#server);
    return relay;
  }

  set(state: "up" | "down" | "hang"): void {
    this.#state = state;
    if (state === "down") for (const client of this.#clients) client.resetAndDestroy();
  }

  /** Resets the connection in place of passing on what matches. */
  cutAt(pattern: RegExp, times = 1): void {
    this.#traps.push({ pattern, times, spring: (client) => client.resetAndDestroy() });
  }

  /** Keeps back what matches for a while. Resolves when the first match is being held. */
  holdAt(pattern: RegExp, ms: number, times = 1): Promise<void> {
    return new Promise((resolve) => {
      this.#traps.push({ pattern, times, spring: () => Promise.all([resolve(), sleep(ms)]) });
    });
  }

  close(): void {
    this.set("down");
    this.#server.close();
  }

  async #pass(client: Socket): Promise<void> {
    client.on("error", () => {});
    if (this.#state === "down") return void client.resetAndDestroy();
    const store = connect({ port: this.target, host: "127.0.0.1", noDelay: true }).on("error", () => client.destroy());
    this.#clients.add(client);
    client.on("close", () => {
      this.#clients.delete(client);
      store.destroy();
    });
    store.pipe(client);
    for await (const chunk of client) {
      const trap = this.#traps.find(({ pattern, times }) => times > 0 && pattern.test(chunk.toString("latin1")));
      if (trap) trap.times--;
      await trap?.spring(client);
      if (!client.destroyed && this.#state === "up") store.write(chunk);
    }
  }
}
