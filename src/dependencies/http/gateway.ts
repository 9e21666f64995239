import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { ForcedAnswer } from "../../faults/fault-type.js";
import { faultType } from "../../faults/index.js";
import type { Fault } from "../../model/fault.js";
import { PROXY_HOST } from "../../proxy/port.js";
import { dial, reset, type Upstream } from "../../proxy/sockets.js";
import type { Reporter } from "../calls/reporter.js";
import type { Endpoint } from "../dependency.js";
import { HttpCalls } from "./calls.js";
import { answer, formatHead, type Header, headersOf, looksLikeHttp, MAX_HEADER_BYTES } from "./messages.js";

/** What answers the calls that no fault touches. */
export interface Backend {
  /** `fields` are those of the endpoint that the call came through. */
  serve(request: IncomingMessage, response: ServerResponse, fields: Endpoint["fields"]): void;
  /** Sends a fault's answer, for a protocol that has its own words for errors. */
  force?(response: ServerResponse, status: number, body: string): void;
  /** Takes upgrades, and whatever is not HTTP/1. */
  upstream?: Upstream & { address(headers: Header[]): Header[] };
  close?(): Promise<void>;
}

/** The answer that the fault gives to calls, if it leaves their connections alone. */
export function forcedAnswer(fault: Fault | undefined): ForcedAnswer | undefined {
  return fault && faultType(fault.kind).http?.(fault);
}

/** Reads the service's calls, and answers each one itself or hands it to the backend. */
export class Gateway {
  undeliverable: string | undefined;
  /** Those of the proxy in front of it, once that is open. */
  fields: Endpoint["fields"] = {};
  /** The answer that the next `times` calls get. */
  #forced = { status: 0, body: "", times: 0 };
  readonly #sockets = new Set<Socket>();
  readonly #calls = new WeakMap<Socket, HttpCalls>();
  readonly #listener = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => this.#accept(socket));
  /** Never listens: it is handed the connections that speak HTTP/1. */
  readonly #http = createHttpServer({ keepAliveTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES, requireHostHeader: false });

  private constructor(
    private readonly backend: Backend,
    private readonly reporter: Reporter,
  ) {
    Object.assign(this.#http, {
      // Answers a client that sent its FIN right after its request.
      httpAllowHalfOpen: true,
      // Node 20 does not ask, and raises `upgrade` for every offer.
      shouldUpgradeCallback: (request: IncomingMessage) => !this.#declines(request),
    });
    this.#http.on("request", (request, response) => this.#calls.get(request.socket)?.take(request, response));
    this.#http.on("upgrade", (request, socket, rest) => this.#upgrade(request, socket as Socket, rest));
  }

  static async start(backend: Backend, reporter: Reporter): Promise<Gateway> {
    const gateway = new Gateway(backend, reporter);
    await once(gateway.#listener.listen({ host: PROXY_HOST, port: 0, backlog: 4096 }), "listening");
    return gateway;
  }

  get address(): Upstream {
    return { host: PROXY_HOST, port: (this.#listener.address() as AddressInfo).port };
  }

  setFault(fault: Fault | undefined): void {
    if (fault) this.undeliverable = undefined;
    const forced = forcedAnswer(fault);
    if (forced) this.#forced = { ...forced, times: forced.times ?? Number.POSITIVE_INFINITY };
    else this.#forced.times = 0;
  }

  close(): void {
    this.#listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
  }

  #accept(socket: Socket): void {
    const hangUp = (): void => void socket.end();
    this.#calls.set(socket, new HttpCalls(socket, this.reporter, (...call) => this.#serve(...call)));
    this.#track(socket).once("end", hangUp);
    socket.once("data", (chunk: Buffer) => {
      socket.off("end", hangUp);
      if (looksLikeHttp(chunk) || !this.backend.upstream) this.#parse(socket, chunk);
      else this.#tunnel(socket, chunk, this.backend.upstream, "the service speaks TLS or HTTP/2 to it");
    });
  }

  #parse(socket: Socket, firstBytes: Buffer): void {
    socket.pause().unshift(firstBytes);
    this.#http.emit("connection", socket);
    socket.resume();
  }

  #serve(request: IncomingMessage, response: ServerResponse, fails: boolean): void {
    const error = fails ? forcedAnswer({ kind: "error" }) : undefined;
    const { force = answer } = this.backend;
    try {
      if (error) force(response, error.status, error.body);
      else if (this.#forced.times > 0) {
        this.#forced.times--;
        this.reporter.note("fault-met");
        force(response, this.#forced.status, this.#forced.body);
      } else this.backend.serve(request, response, this.fields);
    } catch {
      // Node refuses to send some of what it agrees to read.
      reset(request.socket);
    }
  }

  /** Java's client offers h2c on every connection. Any server may decline, and then later calls stay in sight. */
  #declines({ headers }: IncomingMessage): boolean {
    return !this.backend.upstream || this.#forced.times > 0 || headers.upgrade === "h2c";
  }

  #upgrade(request: IncomingMessage, socket: Socket, rest: Buffer): void {
    const { upstream } = this.backend;
    if (!upstream || this.#declines(request)) {
      const headers = headersOf(request, /^(upgrade|connection|http2-settings)$/i);
      this.#parse(socket, Buffer.concat([formatHead(request, headers), rest]));
    } else {
      const head = formatHead(request, upstream.address(headersOf(request)));
      this.#tunnel(socket, Buffer.concat([head, rest]), upstream, "the service uses an upgraded connection to it");
    }
  }

  #tunnel(client: Socket, firstBytes: Buffer, upstream: Upstream, obstacle: string): void {
    const server = this.#track(dial(upstream));
    const admit = (): void => {
      this.reporter.unread(obstacle);
      if (this.#forced.times > 0) this.undeliverable = obstacle;
    };
    admit();
    server.write(firstBytes);
    client.pipe(server).pipe(client);
    client.on("data", admit).on("error", () => server.destroy());
    server.on("error", () => reset(client));
  }
}
