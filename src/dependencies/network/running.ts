import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { codeOf, messageOf, StartError, UsageError } from "../../core/errors.js";
import type { DependencyConfig } from "../../model/config.js";
import { dial, type Upstream } from "../../proxy/sockets.js";
import { describeDuration } from "../../util/duration.js";
import { joinHostPort } from "../../util/host.js";
import type { ProvideContext, Provider } from "../dependency.js";
import { loopbackAddresses, parseAddress } from "./address.js";
import type { NetworkType, Server } from "./server.js";

const CONNECT_TIMEOUT_MS = 5000;

/** A server that somebody else runs. firedrill only ever connects to it. */
export async function provideRunning(
  url: string,
  config: DependencyConfig,
  context: ProvideContext,
  type: NetworkType,
): Promise<Provider> {
  const { name, at } = config;
  const { parts, host: hostname, port } = parseAddress(url, config, type.schemes);
  if (port === undefined) {
    throw new UsageError(`The url of dependency "${name}" has no port.`, {
      at,
      next: "Add one, as in tcp://127.0.0.1:9000.",
    });
  }
  if (loopbackAddresses(hostname).length === 0 && !config.remote) {
    throw new UsageError(`Dependency "${name}" is on ${hostname}, which is not a loopback address.`, {
      at,
      next: "Drills send real writes. If that server is meant for tests, add `remote: true`.",
    });
  }
  const plain = type.plainSchemes?.[parts.scheme];
  const upstream = await reach({ host: hostname, port, tlsName: plain && hostname }, config, context);
  const server: Server = {
    ...upstream,
    name,
    hostname,
    runBy: "another",
    parts: { ...parts, scheme: plain ?? parts.scheme },
    close: async () => {},
  };
  return {
    description: `${type.label}, already running at ${joinHostPort(hostname, port)}`,
    capacity: 1,
    open: () => type.front(server),
    close: async () => {},
  };
}

/** The first of the host's addresses that answers. */
async function reach(named: Upstream, { name, at }: DependencyConfig, context: ProvideContext): Promise<Upstream> {
  const failures: string[] = [];
  const addresses = await addressesOf(named.host).catch((error: unknown) => {
    failures.push(`${named.host} (${codeOf(error) ?? messageOf(error)})`);
    return [];
  });
  for (const host of addresses) {
    const failure = await tryConnecting({ ...named, host }, context);
    if (failure === undefined) return { ...named, host };
    failures.push(`${joinHostPort(host, named.port)} (${failure})`);
  }
  const trust = named.tlsName ? " For a certificate from a private authority, set NODE_EXTRA_CA_CERTS." : "";
  throw new StartError(`Dependency "${name}" cannot be reached at ${failures.join(" or ")}.`, {
    at,
    next: `Start it, or correct its \`url\`.${trust}`,
  });
}

async function addressesOf(host: string): Promise<string[]> {
  const loopbacks = loopbackAddresses(host);
  return loopbacks.length > 0 ? loopbacks : (await lookup(host, { all: true })).map(({ address }) => address);
}

/** Why no connection could be made, if none could. */
async function tryConnecting(
  upstream: Upstream,
  { signal, startTimeout }: ProvideContext,
): Promise<string | undefined> {
  const timeoutMs = Math.min(startTimeout, CONNECT_TIMEOUT_MS);
  const socket = dial(upstream);
  socket.setTimeout(timeoutMs, () => socket.destroy(new Error(`no answer in ${describeDuration(timeoutMs)}`)));
  try {
    await once(socket, upstream.tlsName ? "secureConnect" : "connect", { signal });
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    return codeOf(error) ?? messageOf(error);
  } finally {
    socket.destroy();
  }
}
