import { setTimeout as sleep } from "node:timers/promises";
import { type ExpressMiddleware, expressMiddleware } from "./adapters/express.js";
import { type FastifyPlugin, fastifyPlugin } from "./adapters/fastify.js";
import { type FetchHandler, fetchHandler } from "./adapters/fetch.js";
import { type HonoMiddleware, honoMiddleware } from "./adapters/hono.js";
import { type KoaMiddleware, koaMiddleware } from "./adapters/koa.js";
import { type NodeHandler, nodeHandler } from "./adapters/node.js";
import type { Check, OptionalCheck } from "./check.js";
import { type Log, logToStderr } from "./log.js";
import { expectKeys, expectMilliseconds } from "./options.js";
import { readiness } from "./readiness.js";
import type { HealthReport } from "./report.js";
import { createRoutes } from "./routes.js";
import { drainOnSigterm, type ShutdownOptions } from "./shutdown.js";

export interface HealthOptions {
  /** Each key is the name by which the body reports that dependency. */
  checks: Record<string, Check | OptionalCheck>;
  /** Milliseconds for all checks together. The default, 750, leaves room within the kubelet's one second. */
  timeout?: number;
  /** Hears of each change in a check's result, with the error behind it. The default writes a line to stderr. */
  log?: Log;
  /** The defaults are `/health/live` and `/health/ready`. */
  paths?: { live?: string; ready?: string };
}

export interface Health {
  /** Runs the checks, or joins the round that is running. Never rejects. */
  ready(): Promise<HealthReport>;
  /** Fails ready from now on, while live still passes. Resolves after `ms`, the time for traffic to move away. */
  drain(ms?: number): Promise<void>;
  /** On SIGTERM: fails ready, lets the requests that are under way finish, awaits `close`, and exits. */
  drainOnSigterm(options: ShutdownOptions): void;
  /** For node:http. Answers a probe and returns true, or returns false and leaves the request alone. */
  handle: NodeHandler;
  /** For Express and Nest: `app.use(health.express)`. */
  express: ExpressMiddleware;
  /** `app.register(health.fastify)` */
  fastify: FastifyPlugin;
  /** `app.use(health.koa)` */
  koa: KoaMiddleware;
  /** `app.use(health.hono)` */
  hono: HonoMiddleware;
  /** For servers built on `Request` and `Response`. Resolves to undefined when the request is not a probe. */
  fetch: FetchHandler;
}

/** Makes the liveness and readiness endpoints of a service. Nothing runs until a probe arrives. */
export function createHealth(options: HealthOptions): Health {
  expectKeys("createHealth", options, ["checks"], ["timeout", "log", "paths"]);
  const { checks, timeout = 750, log = logToStderr, paths = {} } = options;
  expectKeys("createHealth paths", paths, [], ["live", "ready"]);
  const { live: livePath = "/health/live", ready: readyPath = "/health/ready" } = paths;
  expectMilliseconds("createHealth: timeout", timeout);
  if (typeof checks !== "object") throw new TypeError("createHealth: checks must be an object of named checks");
  if (typeof log !== "function") throw new TypeError("createHealth: log must be a function");
  if (livePath === readyPath || ![livePath, readyPath].every((path) => /^\/[^?#\s]*$/.test(path))) {
    throw new TypeError('createHealth: paths.live and paths.ready must differ, start with "/" and have no query');
  }

  const runChecks = readiness(checks, timeout, log);
  let draining = false;

  async function live(): Promise<HealthReport> {
    return { status: "pass", checks: {} };
  }

  async function ready(): Promise<HealthReport> {
    const report = draining ? undefined : await runChecks();
    // Draining may have begun while the checks ran.
    return report && !draining ? report : { status: "fail", reason: "draining", checks: {} };
  }

  async function drain(ms = 0): Promise<void> {
    draining = true;
    await sleep(ms);
  }

  const routes = createRoutes(new Map(Object.entries({ [livePath]: live, [readyPath]: ready })));
  return {
    ready,
    drain,
    drainOnSigterm: (shutdown) => drainOnSigterm(shutdown, drain),
    handle: nodeHandler(routes),
    express: expressMiddleware(routes),
    fastify: fastifyPlugin(routes),
    koa: koaMiddleware(routes),
    hono: honoMiddleware(routes),
    fetch: fetchHandler(routes),
  };
}
