import type { ServerResponse } from "node:http";
import type { Caller, Phase } from "../budget.js";
import type { Problem } from "../problem.js";
import type { Exchange } from "./route.js";

const PROGRESS_EVERY_MS = 1000;

export function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
}

export function sendJson(response: ServerResponse, body: object): void {
  send(response, 200, "application/json", JSON.stringify(body));
}

/** Once an event stream has begun its status is spent, so the problem becomes its last event. */
export function sendProblem(response: ServerResponse, problem: Problem): void {
  if (response.headersSent) {
    sendEvent(response, "problem", problem);
    response.end();
    return;
  }
  if (problem.status === 401) response.setHeader("www-authenticate", "Bearer");
  if (problem.extras.retry_after_s) response.setHeader("retry-after", problem.extras.retry_after_s);
  send(response, problem.status, "application/problem+json", JSON.stringify(problem));
}

/** Answers with the result of slow work: as JSON, or as an event stream with progress if the client asked for one. */
export async function sendResult(
  { request, response, signal }: Exchange,
  work: (caller: Caller) => Promise<object>,
): Promise<void> {
  if (!/text\/event-stream/i.test(request.headers.accept ?? "")) {
    return sendJson(response, await work({ signal, onPhase: () => {}, onText: () => {} }));
  }
  let ticker: NodeJS.Timeout | undefined;
  const onPhase = ({ name, startedAt, budgetMs }: Phase): void => {
    const report = (): void => {
      const elapsed = Math.round(performance.now() - startedAt);
      sendEvent(response, "progress", { phase: name, elapsed_ms: elapsed, budget_ms: budgetMs });
    };
    clearInterval(ticker);
    ticker = setInterval(report, PROGRESS_EVERY_MS);
    report();
  };
  try {
    const result = await work({ signal, onPhase, onText: (text) => sendEvent(response, "text", { text }) });
    sendEvent(response, "done", result);
    response.end();
  } finally {
    clearInterval(ticker);
  }
}

/** The head goes out with the first event, so that a failure before any work keeps its own status. */
function sendEvent(response: ServerResponse, name: string, data: object): void {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`event: ${name}\ndata: ${JSON.stringify(data)}\n\n`);
}
