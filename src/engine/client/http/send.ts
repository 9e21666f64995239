import { type Agent, type ClientRequest, type IncomingMessage, request as plainRequest } from "node:http";
import { codeOf, messageOf } from "../../../core/errors.js";
import { LIMITS } from "../../../core/limits.js";
import { isRepeatable } from "../../../criteria/answers.js";
import { withoutBrackets } from "../../../util/host.js";
import type { HeaderList, NoAnswer, Request, Response } from "../../../util/http.js";
import { TOO_LARGE } from "./body.js";
import { eventCounter } from "./event-stream.js";

export interface SendOptions {
  /** For the whole exchange: an idle timeout would never fire on a stream. */
  timeoutMs: number;
  signal: AbortSignal;
  /** Keeps connections open for reads. */
  agent?: Agent;
  /** An event stream is complete after this many events. Without a count it is when time runs out. */
  events?: number;
  /** The answer is timed to this many bytes of its body, and counts whatever becomes of the rest. */
  enoughBytes?: number;
  /** Takes any certificate. */
  insecure?: boolean;
}

/** A response whose body has not been looked at. */
export interface Received extends Omit<Response, "body"> {
  chunks: Buffer[];
  /** Why these are not all of its bytes. */
  defect?: string;
}

function headersOf({ rawHeaders }: IncomingMessage): HeaderList {
  return rawHeaders.flatMap(
    (name, index): HeaderList => (index % 2 ? [] : [[name.toLowerCase(), rawHeaders[index + 1] ?? ""]]),
  );
}

function describeFailure(error: unknown): Pick<NoAnswer, "why" | "detail"> {
  if (codeOf(error) === "EPROTO") return { why: "reset", detail: "the TLS handshake failed" };
  // Node tries each address of a name, and gathers the errors.
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const unconnected = causes.every((cause) => /^(connect|getaddrinfo) /.test(messageOf(cause)));
  return { why: unconnected ? "refused" : "reset", detail: causes.map(messageOf).join(", ") };
}

/**
 * The server may be closing a kept connection just as a request goes out on it, and whether it acted on that request
 * cannot be told. So only a read, which may be sent again, gets one.
 */
function agentFor(request: Request, agent: Agent | undefined): Agent | false {
  if (!agent || isRepeatable(request)) return agent ?? false;
  // A server with one thread accepts no new connection while it waits on an idle one.
  for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
  return false;
}

function wasStale({ reusedSocket }: ClientRequest, error: unknown): boolean {
  return reusedSocket && (codeOf(error) === "ECONNRESET" || codeOf(error) === "EPIPE");
}

/** Sends one request to `origin`. Rejects only when aborted; every other outcome is a response or the lack of one. */
export async function send(origin: URL, request: Request, options: SendOptions): Promise<Received | NoAnswer> {
  const { timeoutMs, signal, events, enoughBytes = Infinity } = options;
  const open = origin.protocol === "https:" ? (await import("node:https")).request : plainRequest;
  signal.throwIfAborted();
  const began = performance.now();
  const outgoing = open({
    host: withoutBrackets(origin.hostname),
    port: origin.port,
    method: request.method,
    path: request.path,
    headers: request.headers.flat(),
    agent: agentFor(request, options.agent),
    ...(options.insecure && { rejectUnauthorized: false }),
  });

  return new Promise((resolve, reject) => {
    let incoming: IncomingMessage | undefined;
    const chunks: Buffer[] = [];
    let size = 0;
    let enoughMs: number | undefined;
    let finished = false;

    const finish = (outcome: () => void): void => {
      if (finished) return;
      finished = true;
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      if (!incoming?.complete) outgoing.destroy();
      outcome();
    };
    const fail = (failure: Pick<NoAnswer, "why" | "detail">): void =>
      finish(() => resolve({ status: null, ms: performance.now() - began, ...failure }));
    const answer = (response: IncomingMessage, kept = chunks, defect?: string): void =>
      finish(() => {
        const ms = enoughMs ?? performance.now() - began;
        resolve({ status: response.statusCode ?? 0, ms, headers: headersOf(response), chunks: [...kept], defect });
      });
    const truncate = (response: IncomingMessage): void =>
      answer(response, chunks, size < enoughBytes ? `truncated after ${size} bytes` : undefined);
    const isStream = (): boolean => incoming?.headers["content-type"]?.startsWith("text/event-stream") ?? false;
    const abort = (): void => finish(() => reject(signal.reason));
    const expire = (): void => {
      const isEnough = options.enoughBytes ? size >= enoughBytes : isStream() && size > 0 && events === undefined;
      if (incoming && isEnough) answer(incoming);
      else fail({ why: "timeout", detail: incoming ? "the body did not end" : "timed out" });
    };
    // If our own event loop was held up, what has already arrived is read before the service is blamed.
    const timer = setTimeout(() => setImmediate(expire), timeoutMs);
    signal.addEventListener("abort", abort);

    outgoing.on("error", (error) => {
      if (incoming) truncate(incoming);
      else if (wasStale(outgoing, error)) finish(() => resolve(send(origin, request, options)));
      else fail(describeFailure(error));
    });
    // Node reports a 101 by this event alone. What follows it is no longer HTTP.
    outgoing.on("upgrade", (response, socket) => {
      socket.destroy();
      answer(response);
    });
    outgoing.on("response", (response) => {
      incoming = response;
      const endOfEvents = events !== undefined && isStream() ? eventCounter(events) : undefined;
      response.on("data", (chunk: Buffer) => {
        const end = endOfEvents?.(chunk);
        chunks.push(chunk.subarray(0, end));
        size += chunk.length;
        if (size >= enoughBytes) enoughMs ??= performance.now() - began;
        if (size > LIMITS.responseBytes) answer(response, [], TOO_LARGE);
        else if (end !== undefined) answer(response);
      });
      response.on("end", () => answer(response));
      response.on("error", () => truncate(response));
    });
    outgoing.end(request.body);
  });
}
