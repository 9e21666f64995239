/**
 *     service ──▶ proxy ──▶ gateway ──▶ upstream, or the stub
 *
 * The proxy delivers the faults on connections, and the gateway those on calls, which it also logs.
 */

import type { Protocol } from "../../proxy/protocol.js";
import { reset } from "../../proxy/sockets.js";
import { plural } from "../../util/text.js";
import { INTERVENTIONS } from "../calls/calls.js";
import { CallLog } from "../calls/log.js";
import type { Reporter } from "../calls/reporter.js";
import type { DependencyType, Instance, Provider } from "../dependency.js";
import { type OwnEndpoint, openEndpoints } from "../endpoints.js";
import type { UrlParts } from "../network/address.js";
import { provideNetwork } from "../network/provide.js";
import { type NetworkType, openProxy, passwordsIn } from "../network/server.js";
import { forwardTo } from "./forward.js";
import { type Backend, forcedAnswer, Gateway } from "./gateway.js";
import { looksLikeHttp } from "./messages.js";
import { StubBackend, type StubSettings } from "./stub/backend.js";
import { stubSettings } from "./stub/settings.js";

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

export async function openGateway(
  backend: Backend,
  parts: UrlParts,
  reporter: Reporter,
  protocol = PROTOCOL,
): Promise<OwnEndpoint> {
  const gateway = await Gateway.start(backend, reporter);
  const proxy = await openProxy({ ...gateway.address, parts }, reporter, protocol);
  gateway.fields = proxy.fields;
  return {
    fields: proxy.fields,
    setFault(fault) {
      gateway.setFault(fault);
      return proxy.setFault(forcedAnswer(fault) ? undefined : fault);
    },
    usage: () => ({ ...proxy.usage(), undeliverable: gateway.undeliverable }),
    async close() {
      await proxy.close();
      gateway.close();
    },
  };
}

async function openInstance(name: string, backend: Backend, parts: UrlParts): Promise<Instance> {
  const log = new CallLog(name, INTERVENTIONS);
  const endpoints = await openEndpoints(log, (reporter) => openGateway(backend, parts, reporter));
  return {
    ...endpoints,
    secrets: passwordsIn(parts),
    upstream: backend.upstream && { host: backend.upstream.host, port: backend.upstream.port },
    async close() {
      await endpoints.close();
      await backend.close?.();
    },
  };
}

const HTTP: NetworkType = {
  label: "an HTTP server",
  schemes: { http: 80, https: 443 },
  plainSchemes: { https: "http" },
  front: (server) => openInstance(server.name, forwardTo(server), server.parts),
};

function provideStub(settings: StubSettings): Provider {
  return {
    description: `a stub with ${plural(settings.routes.length, "route")}`,
    async open() {
      const stub = new StubBackend(settings);
      return { ...(await openInstance(settings.name, stub, { scheme: "http" })), stub };
    },
    close: async () => {},
  };
}

export const provide: DependencyType<"http">["provide"] = async (config, context) =>
  config.stub
    ? provideStub(stubSettings(config.name, config.at, config.stub, context))
    : provideNetwork(config, context, HTTP);
