import { type Answer, headerValues, type Request } from "../../model/exchange.js";
import { isSameService } from "./build.js";

export const MAX_REDIRECTS = 10;

/** Where the answer redirects to, if it does. */
export function redirectOf(request: Request, answer: Answer, base: URL): URL | undefined {
  if (answer.status === null || ![301, 302, 303, 307, 308].includes(answer.status)) return undefined;
  const [location] = headerValues(answer.headers, "location");
  const from = base.origin + request.path;
  return location !== undefined && URL.canParse(location, from) ? new URL(location, from) : undefined;
}

/** The request that follows a redirect. There is none for another origin, so no credential ever leaves the service. */
export function nextHop(request: Request, answer: Answer, base: URL): Request | undefined {
  const address = redirectOf(request, answer, base);
  if (!address || !isSameService(address, base)) return undefined;
  const path = address.pathname + address.search;
  if (answer.status === 307 || answer.status === 308 || request.method === "HEAD") return { ...request, path };
  return { method: "GET", path, headers: request.headers.filter(([name]) => !name.startsWith("content-")) };
}
