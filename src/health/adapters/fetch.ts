import type { Routes } from "../routes.js";

export type FetchHandler = (request: Request) => Promise<Response | undefined>;

/** Serves the probes with the web's `Request` and `Response`. */
export function fetchHandler(routes: Routes): FetchHandler {
  return async (request) => {
    const answer = await routes.answer(request.method, new URL(request.url).pathname);
    return answer && new Response(answer.body, { status: answer.status, headers: answer.headers });
  };
}
