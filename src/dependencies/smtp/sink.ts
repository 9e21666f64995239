/** A mail server that takes any login, or none, and drops what it is sent. The proxy before it is what reads the mail. */
import { once } from "node:events";
import type { AddressInfo, Socket } from "node:net";
import { SMTPServer } from "smtp-server";
import { PROXY_HOST } from "../../proxy/port.js";
import type { Server } from "../network/server.js";
import { LARGEST_MAIL } from "./message.js";

/** The longest that a timer can wait. A pool's idle connection has to outlast any drill. */
const NEVER_MS = 2 ** 31 - 1;

/** The library greets after 100 ms, to catch spammers. A mail that nobody awaits would then come during a later step. */
class PromptServer extends SMTPServer {
  override connect(...args: Parameters<SMTPServer["connect"]>): void {
    super.connect(...args);
    const connection = [...this.connections].at(-1);
    if (!connection) return;
    connection.connectionReady();
    connection.connectionReady = () => {};
  }
}

export async function startSink(): Promise<Pick<Server, "host" | "port" | "close">> {
  const smtp = new PromptServer({
    name: "localhost",
    // No client would trust the certificate, and most use TLS wherever it is offered.
    disabledCommands: ["STARTTLS"],
    authOptional: true,
    authMethods: ["PLAIN", "LOGIN"],
    onAuth: ({ username }, _session, done) => done(null, { user: username || "anonymous" }),
    disableReverseLookup: true,
    socketTimeout: NEVER_MS,
    size: LARGEST_MAIL,
    rejectOversized: true,
  });
  // Faults reset connections in the middle of a mail.
  smtp.on("error", () => {});
  const sockets = new Set<Socket>();
  const { server } = smtp;
  server.on("connection", (socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
  });
  await once(server.listen({ host: PROXY_HOST, port: 0, backlog: 4096 }), "listening");
  return {
    host: PROXY_HOST,
    port: (server.address() as AddressInfo).port,
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
