/**
 *     service ──▶ proxy ──▶ gateway ──▶ upstream, or the stub
 *
 * The proxy delivers the faults on connections, and the gateway those on calls.
 */
import type { StubRoute } from "../../model/config.js";
import { plural } from "../../model/text.js";
import type { Protocol } from "../../proxy/protocol.js";
import { reset } from "../../proxy/sockets.js";
import type { DependencyType, Instance, Provider } from "../dependency.js";
import type { UrlParts } from "../network/address.js";
import { provideNetwork } from "../network/provide.js";
import { behindProxy, type NetworkType } from "../network/server.js";
import { forwardTo } from "./forward.js";
import { type Backend, Gateway, isCallFault } from "./gateway.js";
import { looksLikeHttp } from "./messages.js";
import { stubOf } from "./stub.js";

const BUSY = "Too many connections\n";

const PROTOCOL: Protocol = {
  refuse(client) {
    client.once("data", (chunk: Buffer) => {
      const headers = `content-type: text/plain\r\ncontent-length: ${BUSY.length}\r\nconnection: close`;
      if (looksLikeHttp(chunk)) client.end(`HTTP/1.1 503 Service Unavailable\r\n${headers}\r\n\r\n${BUSY}`);
      else reset(client);
    });
  },
};

async function openInstance(backend: Backend, parts: UrlParts): Promise<Instance> {
  const gateway = await Gateway.start(backend);
  const proxied = await behindProxy({ ...gateway.address, parts, close: () => gateway.close() }, PROTOCOL);
  return {
    ...proxied,
    upstream: backend.upstream && { host: backend.upstream.host, port: backend.upstream.port },
    setFault(fault) {
      gateway.setFault(fault);
      return proxied.setFault(isCallFault(fault) ? undefined : fault);
    },
    usage() {
      const usage = proxied.usage();
      return { ...usage, faultHits: usage.faultHits + gateway.faultHits, undeliverable: gateway.undeliverable };
    },
  };
}

const HTTP: NetworkType = {
  label: "an HTTP server",
  schemes: { http: 80, https: 443 },
  plainSchemes: { https: "http" },
  front: (server) => openInstance(forwardTo(server), server.parts),
};

function provideStub(routes: StubRoute[]): Provider {
  return {
    description: `a stub with ${plural(routes.length, "route")}`,
    open: () => openInstance(stubOf(routes), { scheme: "http" }),
    close: async () => {},
  };
}

export const provide: DependencyType["provide"] = async (config, context) =>
  config.stub ? provideStub(config.stub) : provideNetwork(config, context, HTTP);
