/**
 *     service ──▶ proxy ──▶ gateway ──▶ upstream, or the stub
 *
 * The proxy delivers the faults on connections, and the gateway those on calls, which it also logs.
 */

import type { Socket } from "node:net";
import { reset } from "../../proxy/sockets.js";
import type { Reporter } from "../calls/reporter.js";
import type { OwnEndpoint } from "../endpoints.js";
import type { UrlParts } from "../network/address.js";
import { openProxy } from "../network/server.js";
import { type Backend, forcedAnswer, Gateway } from "./gateway.js";
import { looksLikeHttp } from "./messages.js";

/** The 503 of a server that is full. */
export interface Busy {
  statusText: string;
  type: string;
  body: string;
}

const BUSY: Busy = { statusText: "Service Unavailable", type: "text/plain", body: "Too many connections\n" };

function turnAway(client: Socket, { statusText, type, body }: Busy): void {
  client.once("data", (chunk: Buffer) => {
    if (!looksLikeHttp(chunk)) return reset(client);
    const headers = `content-type: ${type}\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
    const isHead = chunk.toString("latin1", 0, 5) === "HEAD ";
    client.end(`HTTP/1.1 503 ${statusText}\r\n${headers}\r\n\r\n${isHead ? "" : body}`);
  });
}

export async function openGateway(
  backend: Backend,
  parts: UrlParts,
  reporter: Reporter,
  busy = BUSY,
): Promise<OwnEndpoint> {
  const gateway = await Gateway.start(backend, reporter);
  const proxy = await openProxy({ ...gateway.address, parts }, reporter, {
    refuse: (client) => turnAway(client, busy),
  });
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
