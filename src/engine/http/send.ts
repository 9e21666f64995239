import { type Agent, type IncomingMessage, request as plainRequest } from "node:http";
import { isRepeatable } from "../../model/drill.js";
import { codeOf, messageOf } from "../../model/errors.js";
import type { Answer, HeaderList, NoAnswer, Request } from "../../model/exchange.js";
import { withoutBrackets } from "../../model/host.js";
import { LIMITS } from "../../model/limits.js";
import { decodeBody, TOO_LARGE } from "./body.js";

export interface SendOptions {
  /** For the whole exchange: an idle timeout would never fire on a stream. */
  timeoutMs: number;
  signal: AbortSignal;
  agent?: Agent;
  /** An event stream is complete after this many events. */
  events?: number;
  /** When time runs out, a body of this many bytes still counts as an answer. */
  enoughBytes?: number;
}

function headersOf({ rawHeaders }: IncomingMessage): HeaderList {
  return rawHeaders.flatMap(
    (name, index): HeaderList => (index % 2 ? [] : [[name.toLowerCase(), rawHeaders[index + 1] ?? ""]]),
  );
}

/** The length of the first `count` events of a stream, once that many have arrived. Comments are no events. */
function lengthOfEvents(stream: Buffer, count: number): number | undefined {
  let [start, seen] = [0, 0];
  const text = stream.toString("latin1");
  for (const { index, 0: gap } of text.matchAll(/\r\n\r\n|\n\n|\r\r/g)) {
    if (/^data/m.test(text.slice(start, index)) && ++seen === count) return index + gap.length;
    start = index + gap.length;
  }
  return undefined;
}

function describeFailure(error: unknown): Pick<NoAnswer, "why" | "detail"> {
  // Node tries each address of a name, and gathers the errors.
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const unconnected = causes.every((cause) => /^(connect|getaddrinfo) /.test(messageOf(cause)));
  return { why: unconnected ? "refused" : "reset", detail: causes.map(messageOf).join(", ") };
}

/** Sends one request to `origin`. Rejects only when aborted; every other outcome is an answer or the lack of one. */
export async function send(origin: URL, request: Request, options: SendOptions): Promise<Answer> {
  const { timeoutMs, signal, agent = false, events, enoughBytes = Infinity } = options;
  signal.throwIfAborted();
  const open = origin.protocol === "https:" ? (await import("node:https")).request : plainRequest;
  const host = withoutBrackets(origin.hostname);
  const began = performance.now();
  const outgoing = open({
    host,
    port: origin.port,
    method: request.method,
    path: request.path,
    headers: request.headers.flat(),
    agent,
  });

  return new Promise((resolve, reject) => {
    let incoming: IncomingMessage | undefined;
    const chunks: Buffer[] = [];
    let size = 0;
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
    const answer = (response: IncomingMessage, defect?: string, length = size): void =>
      finish(() => {
        const [ms, headers, bytes] = [performance.now() - began, headersOf(response), Buffer.concat(chunks, length)];
        const body = decodeBody(bytes, headers);
        resolve({ status: response.statusCode ?? 0, ms, headers, body: defect ? { ...body, defect } : body });
      });
    const isStream = (): boolean => incoming?.headers["content-type"]?.startsWith("text/event-stream") ?? false;
    const abort = (): void => finish(() => reject(signal.reason));
    const expire = (): void => {
      if (incoming && (size >= enoughBytes || (isStream() && size > 0 && events === undefined))) answer(incoming);
      else fail({ why: "timeout", detail: incoming ? "the body did not end" : "timed out" });
    };
    // If our own event loop was held up, what has already arrived is read before the service is blamed.
    const timer = setTimeout(() => setImmediate(expire), timeoutMs);
    signal.addEventListener("abort", abort);

    outgoing.on("error", (error) => {
      if (incoming) return answer(incoming, `truncated after ${size} bytes`);
      const stale = outgoing.reusedSocket && codeOf(error) === "ECONNRESET" && isRepeatable(request);
      if (stale) finish(() => resolve(send(origin, request, options)));
      else fail(describeFailure(error));
    });
    outgoing.on("response", (response) => {
      incoming = response;
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > LIMITS.responseBytes) return answer(response, TOO_LARGE, 0);
        const length = events !== undefined && isStream() ? lengthOfEvents(Buffer.concat(chunks), events) : undefined;
        if (length !== undefined) answer(response, undefined, length);
      });
      response.on("end", () => answer(response));
      response.on("error", () => answer(response, `truncated after ${size} bytes`));
    });
    outgoing.end(request.body);
  });
}
