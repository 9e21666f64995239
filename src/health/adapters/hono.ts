import type { Routes } from "../routes.js";
import { fetchHandler } from "./fetch.js";

export type HonoMiddleware = (
  context: { req: { raw: Request } },
  next: () => Promise<void>,
) => Promise<Response | undefined>;

/** Serves the probes as Hono middleware. */
export function honoMiddleware(routes: Routes): HonoMiddleware {
  const handle = fetchHandler(routes);
  return async (context, next) => {
    const response = await handle(context.req.raw);
    if (!response) await next();
    return response;
  };
}
