import { once } from "node:events";
import { connect } from "node:net";
import type { Check } from "../check.js";
import { expectKeys } from "../options.js";

/** Opens a connection and closes it. That shows that something listens, not that it answers. */
export function tcpCheck(options: { host: string; port: number }): Check {
  expectKeys("tcpCheck", options, ["host", "port"], []);
  const { host, port } = options;
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new TypeError("tcpCheck: port must be a whole number from 1 to 65535");
  }
  return async (signal) => {
    const socket = connect({ host, port });
    try {
      await once(socket, "connect", { signal });
    } finally {
      socket.destroy();
    }
  };
}
