import { setTimeout as sleep } from "node:timers/promises";
import { type Span, StartError } from "../core/errors.js";
import { describeDuration } from "../util/duration.js";
import type { Child } from "./child.js";
import { accepts, freePort, isTaken, LOOPBACKS } from "./ports.js";

export interface Listener {
  child: Child;
  /** The loopback address on which it accepted. */
  host: string;
  port: number;
}

export interface ListenOptions {
  /** The subject of error messages: `The service`, `Dependency "db"`. */
  subject: string;
  at?: Span;
  /** A port that the program insists on; a free one otherwise. */
  port?: number;
  timeoutMs: number;
  /** Whether a container engine holds the port for the child, so that it is not among the child's own sockets. */
  delegated?: boolean;
  signal?: AbortSignal;
}

const PORT_ATTEMPTS = 3;

/** Whether the command hands its listening to a container engine. */
export function usesContainers(command: string): boolean {
  return /(^|[\s;&|(/])(docker|docker-compose|podman|nerdctl|kubectl)\s/.test(command);
}

/** The address on which `child` itself accepts connections on `port`, if it does yet. No byte is sent. */
export async function listeningHost(child: Child, port: number, delegated = false): Promise<string | undefined> {
  for (const host of LOOPBACKS) {
    if (!(await accepts(host, port))) continue;
    const sockets = delegated ? undefined : await child.sockets("listening");
    // Without /proc, whoever accepts is taken for the child, since the port was free just before it started.
    const ours = sockets?.some(({ localPort }) => localPort === port) ?? true;
    return ours && !child.exit ? host : undefined;
  }
  return undefined;
}

/** Waits until the child listens, ends or runs out of time. */
export async function waitUntilListening(
  child: Child,
  port: number,
  { timeoutMs, delegated, signal }: Pick<ListenOptions, "timeoutMs" | "delegated" | "signal">,
): Promise<string | undefined> {
  const started = performance.now();
  while (!child.exit && performance.now() - started < timeoutMs) {
    const host = await listeningHost(child, port, delegated);
    if (host) return host;
    await sleep(Math.min(100, 8 + (performance.now() - started) / 15), undefined, { signal });
  }
  return undefined;
}

/** Starts a child that is to listen on a port, and returns once it does. A port lost to a stranger is replaced. */
export async function startListening(
  start: (port: number) => Child | Promise<Child>,
  options: ListenOptions,
): Promise<Listener> {
  const { subject, at } = options;
  if (options.port !== undefined && (await isTaken(options.port))) {
    throw new StartError(`${subject} needs port ${options.port}, which another process holds.`, {
      at,
      next: "Stop that process, or drop `port` and have the service listen on $PORT.",
    });
  }
  for (let attempt = 1; ; attempt++) {
    const port = options.port ?? (await freePort());
    const child = await start(port);
    let failure: StartError;
    try {
      const host = await waitUntilListening(child, port, options);
      if (host) return { child, host, port };
      failure = await whyNotListening(child, port, options);
    } catch (error) {
      await child.stop();
      throw error;
    }
    await child.stop();
    const wasPortLost = options.port === undefined && (await isTaken(port));
    if (!wasPortLost || attempt === PORT_ATTEMPTS) throw failure;
  }
}

async function whyNotListening(child: Child, port: number, options: ListenOptions): Promise<StartError> {
  const { subject, at, timeoutMs } = options;
  if (child.exit) {
    const { code, description } = await child.exited;
    const next =
      code === 0
        ? "The command has to stay in the foreground while it serves."
        : "Read its last lines, and try the command yourself.";
    return new StartError(`${subject} ${description} before it listened.`, { at, next, log: child.log.lastWords() });
  }
  const other = (await child.sockets("listening"))?.find(({ localPort }) => localPort !== port);
  const addresses = `127.0.0.1:${port} or [::1]:${port}`;
  return new StartError(`${subject} did not listen on ${addresses} within ${describeDuration(timeoutMs)}.`, {
    at,
    next: other
      ? `It listens on port ${other.localPort}. Have it read $PORT, or set \`port: ${other.localPort}\`.`
      : "Have it listen on $PORT. If it is only slow, raise `startTimeout`.",
    log: child.log.tail(),
  });
}
