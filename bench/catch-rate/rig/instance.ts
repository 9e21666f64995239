import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { Program } from "./program.js";

export interface Sent {
  token?: string;
  json?: unknown;
  headers?: Record<string, string>;
  timeoutMs?: number;
}

export interface Answer<Body> {
  /** 0 if no answer came. */
  status: number;
  /** The body's text if it is not JSON. */
  json: Body;
}

/** One running copy of a service. */
export class Instance {
  constructor(
    readonly port: number,
    readonly server: Program,
    readonly workers: Program[],
  ) {}

  /** Sends a line such as `POST /orders` on a connection of its own. */
  send<Body = Record<string, unknown>>(line: string, sent: Sent = {}): Promise<Answer<Body>> {
    const { token, json, timeoutMs = 15_000 } = sent;
    const [method, path] = line.split(" ");
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(json !== undefined && { "content-type": "application/json" }),
      ...sent.headers,
    };
    const options = { port: this.port, method, path, headers, agent: false, signal: AbortSignal.timeout(timeoutMs) };
    return new Promise((resolve) => {
      const unanswered = (): void => resolve({ status: 0, json: {} as Body });
      request({ host: "127.0.0.1", ...options }, (response) => {
        const isJson = response.headers["content-type"]?.includes("json");
        text(response)
          .then((body) => resolve({ status: response.statusCode ?? 0, json: isJson ? JSON.parse(body) : body }))
          .catch(unanswered);
      })
        .on("error", unanswered)
        .end(json === undefined ? undefined : JSON.stringify(json));
    });
  }
}
