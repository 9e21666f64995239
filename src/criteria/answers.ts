/** What one request or answer is, whatever it was sent for. */
import type { Config } from "../model/config.js";
import type { RequestSpec } from "../model/drill.js";
import type { Answer } from "../util/http.js";

/** The kubelet's test. */
export function passes({ status }: { status: number | null }): boolean {
  return status !== null && status >= 200 && status < 400;
}

export function timedOut(answer: Answer | undefined): boolean {
  return answer?.status === null && answer.why === "timeout";
}

/** Whether firedrill may send the request again without being told to. */
export function isRepeatable({ method }: { method: string }): boolean {
  return method === "GET" || method === "HEAD" || method === "OPTIONS";
}

/** How long the request's answer is waited for. */
export function timeoutOf({ timeout }: RequestSpec, { service }: Config): number {
  return timeout ?? service.requestTimeout;
}
