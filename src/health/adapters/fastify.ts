import type { Routes } from "../routes.js";

interface Reply {
  code(status: number): Reply;
  headers(headers: Record<string, string>): Reply;
  send(body?: string): unknown;
}

interface App {
  route(options: {
    method: ("GET" | "HEAD")[];
    url: string;
    handler(request: { method: string }, reply: Reply): Promise<unknown>;
  }): unknown;
}

export type FastifyPlugin = (app: App) => Promise<void>;

/** Registers the probes as ordinary routes, so that Fastify's `prefix` and `logLevel` apply to them. */
export function fastifyPlugin(routes: Routes): FastifyPlugin {
  return async (app) => {
    for (const url of routes.paths) {
      app.route({
        method: ["GET", "HEAD"],
        url,
        async handler(request, reply) {
          const answer = await routes.answer(request.method, url);
          return (
            answer &&
            reply
              .code(answer.status)
              .headers(answer.headers)
              .send(answer.body ?? undefined)
          );
        },
      });
    }
  };
}
