import type { Routes } from "../routes.js";

interface Context {
  method: string;
  path: string;
  status: number;
  body: unknown;
  set(headers: Record<string, string>): void;
}

export type KoaMiddleware = (context: Context, next: () => Promise<unknown>) => Promise<unknown>;

/** Serves the probes as Koa middleware. */
export function koaMiddleware(routes: Routes): KoaMiddleware {
  return async (context, next) => {
    const answer = await routes.answer(context.method, context.path);
    if (!answer) return next();
    context.status = answer.status;
    context.set(answer.headers);
    // Koa turns a null body into a 204.
    if (answer.body !== null) context.body = answer.body;
  };
}
