import { isDeepStrictEqual } from "node:util";
import { headerValues, withoutQuery } from "../../util/http.js";
import type { Call } from "../call.js";

const ASSET_PATH =
  /\.(css|[cm]?js|map|ico|png|jpe?g|gif|svg|webp|avif|woff2?|[to]tf|eot|wasm|webmanifest)$|^\/\.well-known\/appspecific\//i;

/** What a browser says that it wants when a page, and not its code or its user, asks. */
const ASSET_DESTINATIONS = [
  "script",
  "style",
  "image",
  "font",
  "manifest",
  "worker",
  "serviceworker",
  "audio",
  "video",
];

/** Whether a browser made the request by itself: for a static asset, or as a CORS preflight. */
export function isIncidental({ method, path, headers }: Pick<Call, "method" | "path" | "headers">): boolean {
  if (method === "OPTIONS") return headerValues(headers, "access-control-request-method").length > 0;
  if (method !== "GET") return false;
  const [destination = ""] = headerValues(headers, "sec-fetch-dest");
  return ASSET_DESTINATIONS.includes(destination) || ASSET_PATH.test(withoutQuery(path));
}

/** A page that polls sends the same read many times running. The last one stands for them all. */
export function withoutRepeats(calls: Call[]): Call[] {
  const kept: Call[] = [];
  for (const call of calls) {
    const last = kept.at(-1);
    const repeats = !call.isHandWritten && call.method === "GET" && last?.method === "GET" && last.path === call.path;
    const setsCookie = headerValues(last?.response?.headers ?? [], "set-cookie").length > 0;
    if (!repeats || setsCookie || !isDeepStrictEqual(last.headers, call.headers)) kept.push(call);
    else kept[kept.length - 1] = { ...call, awaited: last.awaited || last.response?.status !== call.response?.status };
  }
  return kept;
}
