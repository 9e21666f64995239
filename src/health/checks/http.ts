import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import type { Check } from "../check.js";
import { expectKeys } from "../options.js";
import { HealthError } from "../reason.js";

/** A short body is read to its end, so that the upstream sees a clean close. A long one is cut off. */
const MAX_BODY_BYTES = 64 * 1024;

interface HttpOptions {
  headers?: Record<string, string>;
  /** Which statuses pass. The default is any below 500. Redirects are not followed. */
  accept?: (status: number) => boolean;
}

/** Sends a GET on a new connection each time: one kept alive would hide a server that accepts no more. */
export function httpCheck(url: string | URL, options: HttpOptions = {}): Check {
  expectKeys("httpCheck", options, [], ["headers", "accept"]);
  const { headers, accept = (status) => status < 500 } = options;
  const protocol = URL.canParse(String(url)) && new URL(url).protocol;
  // The URL is left out of the message, since it may hold a password.
  if (protocol !== "http:" && protocol !== "https:") throw new TypeError("httpCheck: the URL must be http(s)://…");
  const get = protocol === "https:" ? getHttps : getHttp;

  return async (signal) => {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      get(url, { agent: false, headers, signal }, resolve).on("error", reject);
    });
    let bytes = 0;
    for await (const chunk of response) {
      bytes += chunk.length;
      if (bytes > MAX_BODY_BYTES) break;
    }
    const status = response.statusCode ?? 0;
    if (!accept(status)) throw new HealthError("bad-status", `answered ${status}`);
  };
}
