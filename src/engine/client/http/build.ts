/** From a step's request, with its `${{ … }}`, to what is sent. */

import { UsageError } from "../../../core/errors.js";
import { asText, parseTemplate, renderText, type Scope } from "../../../core/template.js";
import type { RequestSpec } from "../../../model/drill.js";
import { isLocalhost } from "../../../util/host.js";
import type { HeaderList, Request } from "../../../util/http.js";
import type { Payload } from "./written-payload.js";

/** A value inside a path is one piece of it, whatever it holds. A value that starts the path is a whole address. */
function renderPath(spec: RequestSpec, { base, former = [], scope }: BuildOptions): string {
  const parts = parseTemplate(spec.path);
  const text = parts
    .map((part, index) =>
      typeof part === "string" ? part : (index === 0 ? String : encodeURIComponent)(asText(scope(part.name))),
    )
    .join("")
    .replace(/[^!-~]+/g, (raw) =>
      [...Buffer.from(raw)].map((byte) => `%${byte.toString(16).padStart(2, "0").toUpperCase()}`).join(""),
    );
  if (typeof parts[0] === "string") return base.pathname.replace(/\/$/, "") + text;
  const address = URL.canParse(text, base.href) ? new URL(text, base) : undefined;
  if (address && [base, ...former].some((own) => isSameService(address, own))) return address.pathname + address.search;
  throw new UsageError(`"${text}" is not a path of the service.`, {
    at: spec.at,
    next: "Give the service its own address, as in `APP_URL: http://127.0.0.1:${{ port }}`, or capture only the path.",
  });
}

/** A service may call itself localhost. */
export function isSameService(address: URL, base: URL): boolean {
  const fold = (url: URL): string => (isLocalhost(url.hostname) ? `${url.protocol}${url.port}` : url.origin);
  return fold(address) === fold(base);
}

export interface BuildOptions {
  base: URL;
  /** Where the service was before its restarts, which a link that it mailed still names. */
  former?: URL[];
  scope: Scope;
  payload?: Payload;
  userAgent: string;
}

export function buildRequest(spec: RequestSpec, options: BuildOptions): Request {
  const { base, scope, payload, userAgent } = options;
  const own = Object.entries(spec.headers ?? {}).map(([name, text]): [string, string] => {
    const value = renderText(text, scope);
    if (/[^\t -~\x80-\xff]/.test(value)) {
      throw new UsageError(`The header ${name} holds a line break or another character that HTTP cannot carry.`, {
        at: spec.at,
      });
    }
    return [name.toLowerCase(), value];
  });
  const defaults: HeaderList = [
    ["host", base.host],
    ["user-agent", userAgent],
    ["accept", "*/*"],
  ];
  // The senders of webhooks label an event as JSON, and a service's body parser goes by that.
  const isEvent = spec.sign && spec.sign.scheme !== "hmac" && !spec.form && !spec.multipart;
  if (payload) defaults.push(["content-type", isEvent ? "application/json" : payload.type]);
  if (payload || /^(POST|PUT|PATCH)$/.test(spec.method))
    defaults.push(["content-length", String(payload?.body.length ?? 0)]);
  const headers = [...defaults.filter(([name]) => !own.some(([given]) => given === name)), ...own];
  return { method: spec.method, path: renderPath(spec, options), headers, body: payload?.body };
}
