import { unique } from "../../util/group.js";
import { type HeaderList, headerValues } from "../../util/http.js";
import type { Call } from "../call.js";

/** A drill's own client sets these, for the connection and the body that it has. */
const FRAMING = new Set(["connection", "keep-alive", "te", "expect", "content-length", "transfer-encoding"]);

/** These describe the client or its cache, and would be stale or false on replay. */
const INCIDENTAL = new Set([
  ...["user-agent", "accept-encoding", "referer", "dnt", "priority", "upgrade-insecure-requests", "purpose"],
  ...["cache-control", "pragma", "if-modified-since", "traceparent", "tracestate", "baggage", "sentry-trace"],
  ...["postman-token"],
]);

/** The content types that a drill sends by itself. */
const IMPLIED = {
  json: /^application\/json$/i,
  form: /^application\/x-www-form-urlencoded$/i,
  multipart: /^multipart\/form-data/i,
  text: undefined,
  bytes: undefined,
};

/** Whether the step sends this by itself, or has no say in it. */
function goesWithoutSaying(name: string, value: string, { payload, isHandWritten }: Call): boolean {
  if (FRAMING.has(name) || /^(:|proxy-connection$|cookie$)/.test(name)) return true;
  if (name === "accept") return value === "*/*";
  if (name !== "content-type") return name === "host" && !isHandWritten;
  if (!payload) return !isHandWritten;
  return IMPLIED[payload.kind]?.test(isHandWritten ? value : value.replace(/; ?charset=utf-8$/i, "")) === true;
}

function describesClient(name: string, value: string, { method, headers, isHandWritten }: Call): boolean {
  if (/^(upgrade$|proxy-)/.test(name)) return true;
  if (isHandWritten) return false;
  if (INCIDENTAL.has(name) || name.startsWith("sec-")) return true;
  if (name === "accept-language") return /^(\*|en(-US)?(,en;q=[\d.]+)?)$/.test(value);
  if (name === "if-none-match") return method === "GET";
  return name === "origin" && value.endsWith(`//${headerValues(headers, "host")[0]}`);
}

/** The headers that a drill should send, each once, and the names of those left out. Cookies are left to the caller. */
export function sortHeaders(call: Call): { kept: HeaderList; leftOut: string[] } {
  const said = call.headers.filter(([name, value]) => !goesWithoutSaying(name, value, call));
  const meant = said.filter(([name, value]) => !describesClient(name, value, call));
  const kept = unique(meant.map(([name]) => name)).map((name): HeaderList[0] => {
    const value = headerValues(meant, name).join(", ");
    const isForPages = name === "accept" && !call.isHandWritten && value.startsWith("text/html,");
    return [name, isForPages ? "text/html" : value];
  });
  return { kept, leftOut: said.filter((header) => !meant.includes(header)).map(([name]) => name) };
}

function toPair(cookie: string): [name: string, value: string] {
  const [name = "", ...value] = cookie.split("=");
  return [name.trim(), value.join("=").trim()];
}

/** The names and values in a request's Cookie headers. */
export function cookiesSent(headers: HeaderList): HeaderList {
  return headerValues(headers, "cookie")
    .flatMap((header) => header.split(";").map(toPair))
    .filter(([name]) => name !== "");
}

/** The names and values in a response's Set-Cookie headers. */
export function cookiesSet(headers: HeaderList): HeaderList {
  return headerValues(headers, "set-cookie").map((header) => toPair(header.split(";")[0] ?? ""));
}
