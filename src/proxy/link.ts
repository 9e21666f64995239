import type { Socket } from "node:net";
import type { RelayEffect } from "../faults/fault-type.js";
import { relayEffect } from "../faults/index.js";
import type { Fault } from "../model/fault.js";
import { DelayLine } from "./delay-line.js";
import type { Handler, Protocol, Wire } from "./protocol.js";
import { reset } from "./sockets.js";

type Side = "client" | "server";

export interface LinkOptions {
  fault: Fault | undefined;
  protocol: Protocol;
  undeliverable(reason: string): void;
}

/** A reset throws away what the system has yet to deliver, so after a longer answer the connection is closed instead. */
const DELIVERED_AT_ONCE = 64 * 1024;

/** One relayed connection. */
export class Link implements Wire {
  fault: Fault | undefined;
  readonly undeliverable: (reason: string) => void;
  #effect: RelayEffect;
  readonly #handler: Handler;
  readonly #late = new DelayLine(() => this.#regulate());
  /** What the handler is still doing with each side's last chunk. */
  readonly #busy: Record<Side, Promise<void> | undefined> = { client: undefined, server: undefined };
  /** Once `hang` has swallowed something, the stream has a hole and can never be used again. */
  #lostBytes = false;
  /** How many bytes the client has been sent since it last sent any. */
  #answered = 0;

  constructor(
    private readonly client: Socket,
    private readonly server: Socket,
    { fault, protocol, undeliverable }: LinkOptions,
  ) {
    this.fault = fault;
    this.#effect = relayEffect(fault);
    this.undeliverable = undeliverable;
    this.#handler = protocol.handler?.(this) ?? {
      fromClient: (chunk) => this.toServer(chunk),
      fromServer: (chunk) => this.toClient(chunk),
    };
    client.on("data", (chunk: Buffer) => {
      this.#answered = 0;
      this.#receive("client", chunk);
    });
    server.on("data", (chunk: Buffer) => this.#receive("server", chunk));
    client.on("drain", () => this.#regulate());
    server.on("drain", () => this.#regulate()).on("close", () => this.#regulate());
    client.on("end", () => this.#afterHandler("client", () => this.#clientEnded()));
    server.on("end", () => this.#afterHandler("server", () => this.#downstream(0, () => client.end())));
    server.on("error", () => this.#afterHandler("server", () => this.#downstream(0, () => this.#resetAfterWrites())));
    client.on("close", (failed) => {
      // After a clean close the server may still have the client's last bytes to read.
      if (failed || !client.readableEnded) server.destroy();
      this.#late.clear();
      this.#handler.closed?.();
    });
  }

  toServer(bytes: Buffer): void {
    if (this.server.writable && !this.server.write(bytes)) this.client.pause();
  }

  toClient(bytes: Buffer): void {
    if (this.fault === undefined) this.#write(bytes);
    else this.#downstream(bytes.length, () => this.#write(bytes));
  }

  end(): void {
    this.server.destroy();
    this.#downstream(0, () => this.client.end());
  }

  reset(): void {
    reset(this.client);
    this.server.destroy();
  }

  cut(): void {
    this.server.destroy();
    this.#downstream(0, () => this.#resetAfterWrites());
  }

  setFault(fault: Fault | undefined): void {
    this.fault = fault;
    this.#effect = relayEffect(fault);
    const { openConnections, delayMs } = this.#effect;
    if (openConnections === "reset" || (this.#lostBytes && openConnections !== "silent")) {
      this.reset();
      return;
    }
    if (openConnections === "silent") {
      this.#lostBytes ||= !this.#late.empty;
      this.#late.clear();
    } else if (delayMs === undefined) this.#late.flush();
    try {
      this.#handler.faultChanged?.();
    } catch {
      this.reset();
    }
  }

  #receive(side: Side, chunk: Buffer): void {
    if (side === "client" && this.#effect.openConnections === "silent") {
      this.#lostBytes = true;
      return;
    }
    try {
      const work = side === "client" ? this.#handler.fromClient(chunk) : this.#handler.fromServer(chunk);
      if (work) this.#waitFor(side, work);
    } catch {
      this.reset();
    }
  }

  #waitFor(side: Side, work: Promise<void>): void {
    this[side].pause();
    this.#busy[side] = work
      .catch(() => this.reset())
      .then(() => {
        this.#busy[side] = undefined;
        this.#regulate();
      });
  }

  #afterHandler(side: Side, passOn: () => void): void {
    Promise.resolve(this.#busy[side])
      .then(() => this.#handler.ended?.(side))
      .then(passOn, () => this.reset());
  }

  #clientEnded(): void {
    if (this.server.writable) this.server.end();
  }

  /** Everything bound for the client goes this way, its FIN too, so that it keeps its order under any fault. */
  #downstream(size: number, deliver: () => void): void {
    if (this.client.destroyed) return;
    const { openConnections, delayMs } = this.#effect;
    if (openConnections === "silent") this.#lostBytes = true;
    else if (delayMs !== undefined) this.#late.push(delayMs, size, deliver);
    else deliver();
    if (this.#late.full) this.server.pause();
  }

  #write(bytes: Buffer): void {
    this.#answered += bytes.length;
    if (this.client.writable && !this.client.write(bytes)) this.server.pause();
  }

  /** A server's last words, such as why it hangs up, come before its reset. */
  #resetAfterWrites(): void {
    if (this.client.writable && this.#answered <= DELIVERED_AT_ONCE) this.client.write("", () => this.reset());
    else if (this.client.writable) this.end();
    else this.client.destroySoon();
  }

  /** Reads on from each side whose bytes have somewhere to go. */
  #regulate(): void {
    if (!this.#busy.client && !this.server.writableNeedDrain) this.client.resume();
    if (!this.#busy.server && !this.client.writableNeedDrain && !this.#late.full) this.server.resume();
  }
}
