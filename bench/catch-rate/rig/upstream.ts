import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./program.js";

export interface Call {
  method: string;
  path: string;
  key: string | undefined;
  json: Record<string, unknown>;
}

export type Reply = [status: number, json: unknown];

/** Fail with a 500, carry the call out and lose its answer, never answer, answer after some milliseconds, or reply so. */
export type Mishap = "error" | "lost" | "hang" | number | Reply;

/** Somebody else's HTTP API, which honours `Idempotency-Key`. */
export class Upstream {
  /** Every call that arrived. */
  readonly received: Call[] = [];
  /** The calls that changed something: each one here is money moved or goods sent. */
  readonly carriedOut: Call[] = [];
  /** What befalls the next calls, one each. */
  readonly mishaps: Mishap[] = [];
  readonly #replies = new Map<string, Reply>();
  readonly #server = createServer((request, response) => this.#serve(request, response));
  port = 0;

  private constructor(private readonly reply: (call: Call) => Reply) {}

  static async start(reply: (call: Call) => Reply): Promise<Upstream> {
    const upstream = new Upstream(reply);
    upstream.port = await listen(upstream.#server);
    return upstream;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #carryOut(call: Call): Reply {
    if (call.method === "GET") return this.reply(call);
    const earlier = call.key === undefined ? undefined : this.#replies.get(call.key);
    if (earlier) return earlier;
    const reply = this.reply(call);
    this.carriedOut.push(call);
    if (call.key !== undefined) this.#replies.set(call.key, reply);
    return reply;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "", url: path = "", headers } = request;
    const call = {
      method,
      path,
      key: headers["idempotency-key"]?.toString(),
      json: JSON.parse((await text(request)) || "{}"),
    };
    this.received.push(call);
    const mishap = this.mishaps.shift();
    if (mishap === "hang") return;
    const refusal = mishap === "error" ? ([500, { error: "internal" }] satisfies Reply) : mishap;
    const [status, json] = Array.isArray(refusal) ? refusal : this.#carryOut(call);
    if (mishap === "lost") return void request.socket.resetAndDestroy();
    if (typeof mishap === "number") await sleep(mishap);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
  }
}
