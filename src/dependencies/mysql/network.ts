import { createLimiter } from "../../util/limiter.js";
import type { Instance } from "../dependency.js";
import { saysReady } from "../network/conversation.js";
import { behindProxy, type NetworkType, type Server } from "../network/server.js";
import { readPacket } from "./packets.js";
import { mysqlProtocol } from "./protocol.js";

/** Sets the server's `read_only`. Gives the reason if that could not be done. */
type SwitchReadOnly = (on: boolean) => Promise<string | undefined>;

/**
 * `read-only` is the server's own switch here. Nothing on the wire can stand for it: a session's setting gives another
 * error, yields to `START TRANSACTION READ WRITE`, and leaves `@@read_only` at 0 for an honest check to misread.
 */
export async function frontMysql(server: Server, switchReadOnly: SwitchReadOnly): Promise<Instance> {
  const instance = await behindProxy(server, mysqlProtocol);
  let readOnly = false;
  let obstacle: string | undefined;
  const inTurn = createLimiter(1);
  return {
    ...instance,
    setFault: (fault) =>
      inTurn(async () => {
        const wanted = fault?.kind === "read-only";
        if (fault) obstacle = undefined;
        if (wanted !== readOnly) {
          obstacle = await switchReadOnly(wanted);
          if (obstacle === undefined) readOnly = wanted;
        }
        await instance.setFault(fault);
      }),
    usage() {
      const usage = instance.usage();
      return { ...usage, undeliverable: obstacle ?? usage.undeliverable };
    },
  };
}

export const MYSQL: NetworkType = {
  label: "MySQL",
  schemes: { mysql: 3306, mariadb: 3306, "*": 3306 },
  isReady: (server) => saysReady(server, readPacket),
  front: (server) =>
    frontMysql(server, async () => "only a MySQL server that firedrill provides can be made read-only"),
};
