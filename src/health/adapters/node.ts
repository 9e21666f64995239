import type { Routes } from "../routes.js";

export interface NodeRequest {
  method?: string | undefined;
  url?: string | undefined;
}

export interface NodeResponse {
  readonly headersSent: boolean;
  writeHead(status: number, headers: Record<string, string>): unknown;
  end(body: string): unknown;
}

export type NodeHandler = (request: NodeRequest, response: NodeResponse) => boolean;

/** Serves the probes on node:http, node:https and node:http2. */
export function nodeHandler(routes: Routes): NodeHandler {
  return (request, response) => {
    const answer = routes.answer(request.method, request.url);
    answer?.then(({ status, headers, body }) => {
      // Something else, such as a timeout middleware, may have answered while the checks ran.
      if (response.headersSent) return;
      response.writeHead(status, headers);
      response.end(body ?? "");
    });
    return answer !== undefined;
  };
}
