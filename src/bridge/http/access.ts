import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { Problem } from "../problem.js";
import { newSecret } from "./token.js";

/** Decides who may talk to the bridge. Any page in the user's browser can reach loopback, so that alone is no proof. */
export class Access {
  private readonly codes = new Set<string>();

  constructor(private readonly token: string) {}

  /** The Host check stops DNS rebinding; the Origin check stops other pages, even on other ports of localhost. */
  checkAddress({ headers, socket }: IncomingMessage): void {
    // Clients leave out HTTP's default port.
    const port = socket.localPort === 80 ? "" : `:${socket.localPort}`;
    const host = headers.host?.toLowerCase();
    if (host !== `127.0.0.1${port}` && host !== `localhost${port}`) {
      throw new Problem("host_forbidden", `The Host header must be 127.0.0.1${port} or localhost${port}.`);
    }
    if (headers.origin !== undefined && headers.origin !== `http://${host}`) {
      throw new Problem("origin_forbidden", "The request came from a page that the bridge did not serve.");
    }
  }

  checkToken({ headers }: IncomingMessage): void {
    const offered = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
    if (offered === undefined) throw new Problem("token_missing", "The request has no bearer token.");
    if (!same(offered, this.token)) throw new Problem("token_invalid", "The bearer token is not this bridge's.");
  }

  /** A code that buys the token once. Links carry these, since a link shows in the process list and in history. */
  issueCode(): string {
    const code = newSecret();
    this.codes.add(code);
    return code;
  }

  redeem(offered: string): string {
    const code = [...this.codes].find((issued) => same(offered, issued));
    if (!code) throw new Problem("token_invalid", "This link has been used, or is from an earlier run of the bridge.");
    this.codes.delete(code);
    return this.token;
  }
}

/** In constant time. Digests are compared, since their length gives nothing away. */
function same(a: string, b: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(a), digest(b));
}
