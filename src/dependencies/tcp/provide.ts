import type { DependencyType } from "../dependency.js";
import { provideNetwork } from "../network/provide.js";
import { behindProxy, type NetworkType } from "../network/server.js";

/** Any protocol over TCP, so any scheme: `amqp://`, `memcached://`, `nats://`. */
const TCP: NetworkType = {
  label: "a TCP server",
  schemes: { tcp: undefined, "*": undefined },
  front: (server) => behindProxy(server),
};

export const provide: DependencyType<"tcp">["provide"] = (config, context) => provideNetwork(config, context, TCP);
