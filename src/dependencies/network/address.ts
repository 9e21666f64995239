import { UsageError } from "../../core/errors.js";
import type { DependencyConfig } from "../../model/config.js";
import { LOOPBACKS } from "../../process/ports.js";
import { isLoopback, joinHostPort, withoutBrackets } from "../../util/host.js";

/** All of a URL but its host and port: what the service's URL keeps when it is pointed at the proxy. */
export interface UrlParts {
  /** Without the colon. */
  scheme: string;
  /** `user`, `password` and `path` are percent-encoded, as in the URL. */
  user?: string;
  password?: string;
  /** Empty, or with its leading slash. */
  path?: string;
  /** Without the question mark. */
  query?: string;
}

/** The schemes that a type takes, each with its usual port if it has one. The first is the default. */
export type Schemes = Record<string, number | undefined>;

export interface ParsedUrl {
  parts: UrlParts;
  /** In lower case, and without an IPv6 address's brackets. */
  host: string;
  port: number | undefined;
}

/** Reads a dependency's `url`. No error repeats it, because it may hold a password. */
export function parseAddress(text: string, { name, at }: DependencyConfig, schemes: Schemes): ParsedUrl {
  const [usual = "", usualPort] = Object.entries(schemes)[0] ?? [];
  const example = `${usual}://127.0.0.1:${usualPort ?? 9000}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname) {
    const problem = text.trim() === "" ? "is empty" : "is not a URL with one host";
    throw new UsageError(`The url of dependency "${name}" ${problem}.`, {
      at,
      next: `Write it like ${example}, and percent-encode any of @ / ? # in a password.`,
    });
  }
  const scheme = url.protocol.slice(0, -1);
  if (!Object.hasOwn(schemes, scheme) && !Object.hasOwn(schemes, "*")) {
    throw new UsageError(`The url of dependency "${name}" has the scheme "${scheme}".`, {
      at,
      next: `Use one of: ${Object.keys(schemes).join(", ")}.`,
    });
  }
  // The parser adds a slash to `http://host` and drops the port of `http://host:80`; the text tells what was written.
  const [, authority = "", slash] = /\/\/([^/?#]*)(\/)?/.exec(text.trim()) ?? [];
  const port = url.port || /:(\d+)$/.exec(authority)?.[1];
  return {
    parts: {
      scheme,
      user: url.username,
      password: url.password,
      path: slash ? url.pathname : "",
      query: url.search.slice(1),
    },
    host: withoutBrackets(url.hostname).toLowerCase(),
    port: port ? Number(port) : schemes[scheme],
  };
}

export function formatUrl(
  { scheme, user = "", password, path = "", query }: UrlParts,
  host: string,
  port: number,
): string {
  const login = password ? `${user}:${password}@` : user && `${user}@`;
  return `${scheme}://${login}${joinHostPort(host, port)}${path}${query ? `?${query}` : ""}`;
}

/** Undoes percent-encoding. Text with a stray `%` is taken as written. */
export function decodePart(part = ""): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The literal addresses that a loopback host stands for; none for any other host. */
export function loopbackAddresses(host: string): string[] {
  if (host === "localhost" || host.endsWith(".localhost")) return LOOPBACKS;
  return isLoopback(host) ? [host] : [];
}
