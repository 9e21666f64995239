/** What the types that are reached over TCP have in common: a real server, and a proxy in front of it. */
import type { Protocol } from "../../proxy/protocol.js";
import { FaultProxy } from "../../proxy/proxy.js";
import type { Upstream } from "../../proxy/sockets.js";
import { INTERVENTIONS } from "../calls/calls.js";
import { CallLog } from "../calls/log.js";
import type { Reporter } from "../calls/reporter.js";
import type { Instance } from "../dependency.js";
import { type OwnEndpoint, openEndpoints } from "../endpoints.js";
import { decodePart, formatUrl, type Schemes, type UrlParts } from "./address.js";

/** The real server behind one instance. */
export interface Server extends Upstream {
  /** The dependency's name. */
  name: string;
  parts: UrlParts;
  /** The host as its `url` spells it, where `host` is the address that this stood for. */
  hostname?: string;
  /** The database that a client gets if the URL names none. */
  defaultDatabase?: string;
  /** Unset if firedrill provides it. The data of a `start` command may outlast the run. */
  runBy?: "command" | "another";
  /** When its command was run, by `performance.now()`. */
  launchedAt?: number;
  /** Stops it, if we started it. */
  close(): Promise<void>;
}

export interface NetworkType {
  /** For the report: `Redis`. */
  label: string;
  /** The key `*` allows any scheme. */
  schemes: Schemes;
  /** Schemes whose TLS the proxy speaks for the service, each with the scheme that the service gets instead. */
  plainSchemes?: Record<string, string>;
  /**
   * Whether a started server can be used yet, asked until it can. Accepting is not enough where a container engine
   * holds the port, or the server is still loading.
   */
  isReady?(server: Server): Promise<boolean>;
  /** Makes the instance, usually with `behindProxy`. Closing the instance closes the server. */
  front(server: Server): Promise<Instance>;
}

/** A proxy before the server. The fields are `url`, `host`, `port`, `user`, `password` and `database`. */
export async function openProxy(
  server: Omit<Server, "name" | "close">,
  reporter: Reporter,
  protocol?: Protocol,
): Promise<OwnEndpoint> {
  const proxy = await FaultProxy.start(server, protocol, (event) => reporter.note(event));
  const { parts } = server;
  return {
    fields: {
      url: formatUrl(parts, proxy.host, proxy.port),
      host: proxy.host,
      port: proxy.port,
      user: decodePart(parts.user),
      password: decodePart(parts.password),
      database: decodePart(parts.path?.slice(1)) || (server.defaultDatabase ?? ""),
    },
    setFault: (fault) => proxy.setFault(fault),
    usage: () => proxy.usage(),
    close: () => proxy.close(),
  };
}

export function passwordsIn({ password, query }: UrlParts): string[] {
  return [decodePart(password), new URLSearchParams(query).get("password") ?? ""].filter(Boolean);
}

/** The instance whose endpoints are proxies before the server. With no protocol, its log has no calls. */
export async function behindProxy(server: Server, protocolFor?: (reporter: Reporter) => Protocol): Promise<Instance> {
  const log = new CallLog(server.name, protocolFor ? INTERVENTIONS : []);
  const endpoints = await openEndpoints(log, (reporter) => openProxy(server, reporter, protocolFor?.(reporter)));
  return {
    ...endpoints,
    secrets: passwordsIn(server.parts),
    upstream: { host: server.host, port: server.port },
    async close() {
      await endpoints.close();
      await server.close();
    },
  };
}

/** Calls `front`, and closes the server if that fails. */
export async function frontOrClose(type: NetworkType, server: Server): Promise<Instance> {
  try {
    return await type.front(server);
  } catch (error) {
    await server.close();
    throw error;
  }
}
