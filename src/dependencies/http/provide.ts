import { plural } from "../../util/text.js";
import { INTERVENTIONS } from "../calls/calls.js";
import { CallLog } from "../calls/log.js";
import type { DependencyType, Instance, Provider } from "../dependency.js";
import { openEndpoints } from "../endpoints.js";
import type { UrlParts } from "../network/address.js";
import { provideNetwork } from "../network/provide.js";
import { type NetworkType, passwordsIn } from "../network/server.js";
import { openGateway } from "./endpoint.js";
import { forwardTo } from "./forward.js";
import type { Backend } from "./gateway.js";
import { StubBackend, type StubSettings } from "./stub/backend.js";
import { stubSettings } from "./stub/settings.js";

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
