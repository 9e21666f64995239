/** The client side of openapi.yaml. Whatever goes wrong, a call rejects with a `Problem`. */
import { tabShelf } from "./shelf.js";

export interface Problem {
  status?: number;
  code: string;
  title: string;
  detail: string;
  next_step: string;
  errors?: { pointer: string }[];
  raw_text?: string;
  reason?: string;
  stderr_tail?: string;
  retry_after_s?: number;
}

export interface Progress {
  phase: "compiling" | "queued" | "drafting";
  elapsed_ms: number;
  budget_ms: number;
}

export interface Listener {
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  onText?(text: string): void;
}

type Sending = RequestInit & { headers?: Record<string, string> };

const UNREACHABLE: Problem = {
  code: "unreachable",
  title: "The bridge is not answering",
  detail: "It has stopped, or the connection to it was cut.",
  next_step: "Start `firedrill bridge` again, then retry or open its new link.",
};

/** For all but a stream. A bridge that is suspended takes connections, and answers none. */
const PATIENCE_MS = 15_000;
/** A browser lets 64 KiB of requests outlive their page, and a character can take three bytes. */
const KEEPALIVE_CHARACTERS = 10_000;

/** Kept for this tab alone. A cookie would be sent to every other port of localhost too. */
export function keepToken(token: string): void {
  tabShelf.set("token", token);
}

/** Keeps a token only if the bridge accepts it, so that a wrong one cannot displace a good one. */
export async function tryToken(token: string): Promise<void> {
  await exchange("/health", { headers: { authorization: `Bearer ${token}` } });
  keepToken(token);
}

/** GETs a path, or POSTs `body` to it. */
export function call<Result>(path: string, body?: object, signal?: AbortSignal): Promise<Result> {
  if (!body) return exchange(path, { signal });
  const json = JSON.stringify(body);
  const keepalive = document.hidden && json.length <= KEEPALIVE_CHARACTERS;
  return exchange(path, { method: "POST", body: json, signal, keepalive });
}

export function callDelete(path: string): Promise<unknown> {
  return exchange(path, { method: "DELETE" });
}

/** Why the agent is not ready, or undefined if it is. The probe's 503 is an answer like its 200. */
export function agentTrouble(): Promise<string | undefined> {
  return fetch("/health/ready", { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .then(({ checks }) => checks.agent.reason)
    .catch(rethrowAsProblem);
}

/** POSTs, and follows the events to the result. It uses fetch because EventSource cannot send the token. */
export function stream<Result>(path: string, body: object | undefined, listener: Listener): Promise<Result> {
  return send(path, { method: "POST", body: JSON.stringify(body), signal: listener.signal }, "text/event-stream")
    .then((response) => follow<Result>(response, listener))
    .catch(rethrowAsProblem);
}

function exchange<Result>(path: string, init: Sending): Promise<Result> {
  const signal = AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(init.signal ? [init.signal] : [])]);
  return send(path, { ...init, signal }, "application/json")
    .then((response) => response.json())
    .catch(rethrowAsProblem);
}

async function send(path: string, init: Sending, accept: string): Promise<Response> {
  const token = tabShelf.get("token");
  const headers = { accept, "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...init, headers: { ...headers, ...init.headers } });
  if (!response.ok) throw await response.json();
  return response;
}

async function follow<Result>(response: Response, listener: Listener): Promise<Result> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (;;) {
    const chunk = await reader?.read();
    if (!chunk || chunk.done) throw UNREACHABLE;
    const blocks = (pending + chunk.value).split("\n\n");
    pending = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, json = "null"] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
      const data = JSON.parse(json);
      if (name === "done") return data;
      if (name === "problem") throw data;
      if (name === "progress") listener.onProgress(data);
      if (name === "text") listener.onText?.(data.text);
    }
  }
}

function rethrowAsProblem(error: Partial<Problem> | null): never {
  throw error?.next_step ? error : UNREACHABLE;
}
