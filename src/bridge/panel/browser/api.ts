/** The client side of openapi.yaml. Whatever goes wrong, a call rejects with a `Problem`. */

export interface Problem {
  status?: number;
  code: string;
  title: string;
  detail: string;
  next_step: string;
  errors?: { pointer: string }[];
  raw_text?: string;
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

const UNREACHABLE: Problem = {
  code: "unreachable",
  title: "The bridge is not answering",
  detail: "It has stopped, or the connection to it was cut.",
  next_step: "Start `firedrill bridge` again, then retry or open its new link.",
};

/** Kept for this tab alone. A cookie would be sent to every other port of localhost too. */
export function keepToken(token: string): void {
  sessionStorage.setItem("token", token);
}

/** GETs a path, or POSTs `body` to it. */
export function call<Result>(path: string, body?: object): Promise<Result> {
  return send(path, { method: body ? "POST" : "GET", body: JSON.stringify(body) }, "application/json")
    .then((response) => response.json())
    .catch(rethrowAsProblem);
}

/** POSTs, and follows the events to the result. It uses fetch because EventSource cannot send the token. */
export function stream<Result>(path: string, body: object | undefined, listener: Listener): Promise<Result> {
  return send(path, { method: "POST", body: JSON.stringify(body), signal: listener.signal }, "text/event-stream")
    .then((response) => follow<Result>(response, listener))
    .catch(rethrowAsProblem);
}

async function send(path: string, init: RequestInit, accept: string): Promise<Response> {
  const token = sessionStorage.getItem("token");
  const headers = { accept, "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...init, headers });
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
