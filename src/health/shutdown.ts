import { expectKeys, expectMilliseconds } from "./options.js";

/** As node:http's and node:https's are. Express's `listen` gives one, and Fastify has one as `app.server`. */
export interface ClosableServer {
  close(onClosed: () => void): unknown;
  closeIdleConnections?(): void;
}

export interface ShutdownOptions {
  server: ClosableServer;
  /** Milliseconds for which requests are still taken while ready fails, so that traffic moves away. None by default. */
  delay?: number;
  /** Is awaited once the last request has been answered. Finish background work here, and then close the pools. */
  close?(): unknown;
  /** Milliseconds from the signal, after which the process exits with 1. The default, 25,000, is within Kubernetes' 30 s. */
  timeout?: number;
}

/** A connection that is kept alive becomes idle only after `close` has looked. */
const IDLE_CHECK_MS = 50;

async function shutDown(
  { server, delay = 0, close }: ShutdownOptions,
  drain: (ms: number) => Promise<void>,
): Promise<void> {
  await drain(delay);
  const sweeping = setInterval(() => server.closeIdleConnections?.(), IDLE_CHECK_MS);
  await new Promise<void>((resolve) => server.close(() => resolve()));
  clearInterval(sweeping);
  await close?.();
}

export function drainOnSigterm(options: ShutdownOptions, drain: (ms: number) => Promise<void>): void {
  expectKeys("drainOnSigterm", options, ["server"], ["delay", "close", "timeout"]);
  const { server, delay = 0, close, timeout = 25_000 } = options;
  if (typeof server.close !== "function") throw new TypeError("drainOnSigterm: server must be what listen() returns");
  if (close !== undefined && typeof close !== "function")
    throw new TypeError("drainOnSigterm: close must be a function");
  expectMilliseconds("drainOnSigterm: timeout", timeout);
  if (delay !== 0) expectMilliseconds("drainOnSigterm: delay", delay);
  if (delay >= timeout) throw new TypeError("drainOnSigterm: delay must be less than timeout");

  const fail = (reason: unknown): never => {
    console.error("The shutdown failed:", reason);
    return process.exit(1);
  };
  let isDraining = false;
  // It keeps listening, since a wrapper such as npm may pass on a signal that the process has had already.
  process.on("SIGTERM", () => {
    if (isDraining) return;
    isDraining = true;
    setTimeout(fail, timeout, `work was still under way ${timeout} ms after SIGTERM`);
    shutDown(options, drain).then(() => process.exit(0), fail);
  });
}
