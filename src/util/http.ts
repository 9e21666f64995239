import { describeDuration } from "./duration.js";
import type { Json } from "./json.js";

/** In the order sent, names in lower case. A repeated header is repeated here. */
export type HeaderList = [name: string, value: string][];

export interface Request {
  method: string;
  /** With the query. */
  path: string;
  headers: HeaderList;
  body?: Buffer;
}

export interface Body {
  /** After decompression. */
  bytes: Buffer;
  /** Decoded by the declared charset; unset for a binary body. */
  text?: string;
  /** Set when the text is JSON. */
  json?: Json;
  /** Why the body cannot be trusted: truncated, corrupt, not the JSON it claims to be, a repeated key. */
  defect?: string;
}

export interface Response {
  status: number;
  ms: number;
  headers: HeaderList;
  body: Body;
}

export interface NoAnswer {
  status: null;
  ms: number;
  why: "timeout" | "refused" | "reset";
  detail: string;
  /** The service did respond, in a way that leads to no answer: a redirect to nowhere, or a probe's body cut short. */
  responded?: boolean;
}

export type Answer = Response | NoAnswer;

/** The values that one header had in an answer; none if it was missing. */
export type HeaderVariant = [name: string, values: string[]];

export interface Exchange {
  /** When it was sent, on the `performance.now()` clock. */
  time: number;
  request: Request;
  answer: Answer;
  /** Where repeats of the request got this answer again but for a header: what that header was. */
  variants?: HeaderVariant[];
}

export interface EndedExchange extends Exchange {
  /** When its answer had come, on the clock of `time`. The answer's `ms` is shorter, since it leaves out firedrill's own time. */
  endedAt: number;
}

/** `Idempotency-Key`, and its like at PayPal, in OData and elsewhere. */
export const IDEMPOTENCY_HEADER = /idempoten|^paypal-request-id$|^repeatability-request-id$/;

/** Every value of the header, whose `name` is in lower case. */
export function headerValues(headers: HeaderList, name: string): string[] {
  return headers.filter(([key]) => key === name).map(([, value]) => value);
}

/** The response as a repeat got it. */
export function withVariant(response: Response, [name, values]: HeaderVariant): Response {
  const others = response.headers.filter(([key]) => key !== name);
  return { ...response, headers: [...others, ...values.map((value): HeaderList[number] => [name, value])] };
}

/** The exchange, and each of its repeats that differed in a header. */
export function withRepeats(exchange: Exchange): Exchange[] {
  const { answer, variants = [] } = exchange;
  if (answer.status === null) return [exchange];
  return [exchange, ...variants.map((variant) => ({ ...exchange, answer: withVariant(answer, variant) }))];
}

/** `/orders` for `/orders?page=2`. */
export function withoutQuery(path: string): string {
  return path.split("?")[0] ?? "";
}

/** `200`, or what happened in place of an answer. */
export function describeAnswer(answer: Answer): string {
  if (answer.status !== null) return String(answer.status);
  return answer.why === "timeout" ? `no answer in ${describeDuration(answer.ms)}` : `no answer (${answer.detail})`;
}

export function describeRequest({ method, path }: { method: string; path: string }): string {
  return `${method} ${path}`;
}
