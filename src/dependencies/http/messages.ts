import { type IncomingMessage, METHODS, type ServerResponse } from "node:http";

export type Header = [name: string, value: string];

/** The real server and the service decide what is too long, so ours is far above any usual limit. */
export const MAX_HEADER_BYTES = 1024 * 1024;

const OPENINGS = METHODS.filter((method) => method !== "CONNECT").map((method) => `${method} `);

/** Whether a connection's first bytes can begin an HTTP/1 request. */
export function looksLikeHttp(chunk: Buffer): boolean {
  const start = chunk.toString("latin1", 0, 16);
  return OPENINGS.some((opening) => start.startsWith(opening) || opening.startsWith(start));
}

/** The headers in the order and spelling that they were sent in. */
export function headersOf({ rawHeaders }: IncomingMessage, without?: RegExp): Header[] {
  return rawHeaders.flatMap((name, index): Header[] =>
    index % 2 === 0 && !without?.test(name) ? [[name, rawHeaders[index + 1] ?? ""]] : [],
  );
}

/** The bytes of a request's head, with these headers. */
export function formatHead({ method, url, httpVersion }: IncomingMessage, headers: Header[]): Buffer {
  const lines = [`${method} ${url} HTTP/${httpVersion}`, ...headers.map((header) => header.join(": "))];
  return Buffer.from(`${lines.join("\r\n")}\r\n\r\n`, "latin1");
}

/** Sends a whole answer. A body that opens like JSON is labelled so even if it is broken, as a real API's would be. */
export function answer(
  response: ServerResponse,
  status: number,
  body: string,
  headers: Record<string, string> = {},
): void {
  response.statusCode = status;
  if (body)
    response.setHeader("content-type", /^\s*[[{]/.test(body) ? "application/json" : "text/plain; charset=utf-8");
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  response.end(body);
}
