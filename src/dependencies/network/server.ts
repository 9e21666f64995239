/** What the types that are reached over TCP have in common: a real server, and a proxy in front of it. */
import type { Protocol } from "../../proxy/protocol.js";
import { FaultProxy } from "../../proxy/proxy.js";
import type { Upstream } from "../../proxy/sockets.js";
import type { Instance } from "../dependency.js";
import { decodePart, formatUrl, type Schemes, type UrlParts } from "./address.js";

/** The real server behind one instance. */
export interface Server extends Upstream {
  parts: UrlParts;
  /** The host as its `url` spells it, where `host` is the address that this stood for. */
  hostname?: string;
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

/** Puts a proxy before the server. The fields are `url`, `host`, `port`, `user`, `password` and `database`. */
export async function behindProxy(server: Server, protocol?: Protocol): Promise<Instance> {
  const proxy = await FaultProxy.start(server, protocol);
  const { parts } = server;
  const password = decodePart(parts.password);
  const secrets = [password, new URLSearchParams(parts.query).get("password") ?? ""];
  return {
    fields: {
      url: formatUrl(parts, proxy.host, proxy.port),
      host: proxy.host,
      port: proxy.port,
      user: decodePart(parts.user),
      password,
      database: decodePart(parts.path?.slice(1)),
    },
    secrets: secrets.filter(Boolean),
    upstream: { host: server.host, port: server.port },
    setFault: (fault) => proxy.setFault(fault),
    usage: () => proxy.usage(),
    async close() {
      await proxy.close();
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
