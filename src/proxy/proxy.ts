import type { Socket } from "node:net";
import { relayEffect } from "../faults/index.js";
import type { Fault } from "../model/fault.js";
import { Link } from "./link.js";
import { HeldPort, PROXY_HOST } from "./port.js";
import type { Protocol } from "./protocol.js";
import { dialQuickly, takeOver } from "./reading.js";
import { reset, type Upstream } from "./sockets.js";

export interface ProxyUsage {
  connections: number;
  open: number;
  undeliverable?: string;
}

/**
 * Is told of `traffic` for each new connection and each chunk from a client, and of `fault-met` when a fault begins on
 * open connections or a connection is made during one.
 */
export type Observer = (event: "traffic" | "fault-met") => void;

/** A loopback relay to one server, whose faults can be switched on live connections. */
export class FaultProxy {
  readonly host = PROXY_HOST;
  readonly #port = new HeldPort();
  /** Every client, with its link unless it is being turned away. */
  readonly #clients = new Map<Socket, Link | undefined>();
  readonly #servers = new Set<Socket>();
  #fault: Fault | undefined;
  #connections = 0;
  #undeliverable: string | undefined;
  /**
   * Changes are made one after another, because opening the listener takes a turn of the event loop. None is made at
   * once, since a reader of the call log may ask for it in the middle of a chunk.
   */
  #changes: Promise<void> = Promise.resolve();
  #closed = false;

  private constructor(
    private readonly upstream: Upstream,
    private readonly protocol: Protocol,
    private readonly observe: Observer,
  ) {}

  static async start(upstream: Upstream, protocol: Protocol = {}, observe: Observer = () => {}): Promise<FaultProxy> {
    const proxy = new FaultProxy(upstream, protocol, observe);
    await proxy.#port.take((client) => proxy.#accept(takeOver(client)));
    return proxy;
  }

  get port(): number {
    return this.#port.number;
  }

  /** Replaces the fault in force; `undefined` heals. Never waits on a connection. */
  setFault(fault: Fault | undefined): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#closed) return;
      this.#fault = fault;
      if (fault) {
        this.#undeliverable = undefined;
        if (this.#open() > 0) this.observe("fault-met");
      }
      const { newConnections, openConnections } = relayEffect(fault);
      const refusing = newConnections === "refused" || (newConnections === "turned-away" && !this.protocol.refuse);
      if (refusing) this.#port.refuse();
      for (const [client, link] of this.#clients) {
        if (link) link.setFault(fault);
        else if (openConnections === "reset") reset(client);
      }
      if (!refusing) await this.#port.listen();
    });
  }

  usage(): ProxyUsage {
    const counts = { connections: this.#connections, open: this.#open() };
    return this.#undeliverable === undefined ? counts : { ...counts, undeliverable: this.#undeliverable };
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      this.#closed = true;
      this.#port.release();
      for (const client of this.#clients.keys()) reset(client);
      for (const server of this.#servers) server.destroy();
    });
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#changes.then(change);
    this.#changes = done.catch(() => {});
    return done;
  }

  /** A client that has sent its FIN is done with the connection, even if `hang` keeps ours from it. */
  #open(): number {
    return [...this.#clients.keys()].filter((client) => client.readable).length;
  }

  #accept(client: Socket): void {
    this.#connections++;
    this.observe("traffic");
    if (this.#fault) this.observe("fault-met");
    client.on("error", () => {}).on("close", () => this.#clients.delete(client));
    const undeliverable = (reason: string): void => {
      this.#undeliverable = reason;
    };
    if (relayEffect(this.#fault).newConnections !== "turned-away") {
      this.#relay(client, undeliverable);
      return;
    }
    const hangUp = (): void => void client.end();
    this.#clients.set(client.on("end", hangUp), undefined);
    this.protocol.refuse?.(client, undeliverable, (read) => {
      this.#relay(client.off("end", hangUp), undeliverable);
      client.emit("data", read);
    });
  }

  #relay(client: Socket, undeliverable: (reason: string) => void): void {
    const server = dialQuickly(this.upstream);
    this.#servers.add(server.on("close", () => this.#servers.delete(server)));
    this.#clients.set(client, new Link(client, server, { fault: this.#fault, protocol: this.protocol, undeliverable }));
    client.on("data", () => this.observe("traffic"));
  }
}
