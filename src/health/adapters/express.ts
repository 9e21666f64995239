import type { Routes } from "../routes.js";
import { type NodeRequest, type NodeResponse, nodeHandler } from "./node.js";

export type ExpressMiddleware = (request: NodeRequest, response: NodeResponse, next: () => void) => void;

/** Serves the probes as Connect-style middleware. */
export function expressMiddleware(routes: Routes): ExpressMiddleware {
  const handle = nodeHandler(routes);
  return (request, response, next) => {
    if (!handle(request, response)) next();
  };
}
