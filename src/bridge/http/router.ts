import type { IncomingMessage, ServerResponse } from "node:http";
import { Problem } from "../problem.js";
import type { Access } from "./access.js";
import { sendProblem } from "./respond.js";
import type { Route } from "./route.js";

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** Admits each request (Host, Origin, then token), hands it to its route, and turns any failure into a problem. */
export class Router {
  private readonly active = new Map<AbortController, Promise<void>>();
  private stopping: Problem | undefined;

  constructor(
    private readonly access: Access,
    private readonly routes: Route[],
  ) {}

  handle(request: IncomingMessage, response: ServerResponse): void {
    const controller = new AbortController();
    response.on("close", () => response.writableEnded || controller.abort());
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const answered = this.dispatch(request, response, controller.signal)
      .catch((error) => {
        if (!response.destroyed && !response.writableEnded) sendProblem(response, asProblem(error));
      })
      .finally(() => this.active.delete(controller));
    this.active.set(controller, answered);
  }

  /** Interrupts every request, and waits until each has stopped its work and told its client. */
  async drain(): Promise<void> {
    this.stopping = new Problem("shutting_down", "The bridge was stopped before it could answer.");
    for (const controller of this.active.keys()) controller.abort(this.stopping);
    await Promise.all(this.active.values());
  }

  private async dispatch(request: IncomingMessage, response: ServerResponse, signal: AbortSignal): Promise<void> {
    this.access.checkAddress(request);
    if (this.stopping) throw this.stopping;
    const route = this.find(request, response);
    const authorised = route.token === "required" || (route.token === "optional" && "authorization" in request.headers);
    if (authorised) this.access.checkToken(request);
    await route.handle({ request, response, authorised, signal });
  }

  private find(request: IncomingMessage, response: ServerResponse): Route {
    const path = request.url?.split("?")[0];
    const atPath = this.routes.filter((route) => route.path === path);
    if (atPath.length === 0) throw new Problem("not_found", "The bridge has nothing at this path.");
    const route = atPath.find(({ method }) => method === (request.method === "HEAD" ? "GET" : request.method));
    if (route) return route;
    const allowed = atPath.map(({ method }) => method).join(", ");
    response.setHeader("allow", allowed);
    throw new Problem("method_not_allowed", `${path} takes ${allowed}.`);
  }
}

function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  console.error(error);
  return new Problem("internal_error", "The request failed in a way that the bridge does not expect.");
}
