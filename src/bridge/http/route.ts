import type { IncomingMessage, ServerResponse } from "node:http";

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** Whether the token was shown. A route that requires it never sees false. */
  authorised: boolean;
  /** Fires when the client leaves or the bridge stops. */
  signal: AbortSignal;
}

export interface Route {
  method: "GET" | "POST" | "DELETE";
  path: string;
  /** `optional` checks a token if one is sent. */
  token: "required" | "optional" | "ignored";
  /** Answers, or throws a `Problem`. */
  handle(exchange: Exchange): void | Promise<void>;
}
