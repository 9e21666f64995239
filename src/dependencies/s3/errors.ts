/** Errors in S3's own words, by which its clients choose whether to try again. */
import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Busy } from "../http/endpoint.js";
import { forcedAnswer } from "../http/gateway.js";
import { answer } from "../http/messages.js";

const XML = "application/xml";

const CODES: Record<number, string> = {
  400: "InvalidRequest",
  403: "AccessDenied",
  404: "NoSuchKey",
  500: "InternalError",
  503: "SlowDown",
};

function errorBody(status: number, message = STATUS_CODES[status] ?? "Error"): string {
  const code = CODES[status] ?? (STATUS_CODES[status] ?? "Unknown").replace(/\W/g, "");
  return `<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
}

export function answerError(response: ServerResponse, status: number, message?: string): void {
  answer(response, status, errorBody(status, message), { "content-type": XML });
}

/** A body that the drill itself gives is kept. */
export function answerFault(response: ServerResponse, status: number, body: string): void {
  const isGiven = body !== "" && body !== forcedAnswer({ kind: "error" })?.body;
  if (status >= 400 && !isGiven) answerError(response, status);
  else answer(response, status, body, body.startsWith("<") ? { "content-type": XML } : {});
}

export const SLOW_DOWN: Busy = { statusText: "Slow Down", type: XML, body: errorBody(503, "Too many connections") };
