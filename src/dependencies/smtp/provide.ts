import { isLoopback } from "../../util/host.js";
import type { DependencyType, Provider } from "../dependency.js";
import { saysReady } from "../network/conversation.js";
import { provideNetwork } from "../network/provide.js";
import { generatePassword } from "../network/provided.js";
import { behindProxy, frontOrClose, type NetworkType } from "../network/server.js";
import { SmtpHandler } from "./handler.js";

/** An address, since many services send from the name that they log in with. */
const USER = encodeURIComponent("app@example.com");

const SMTP: NetworkType = {
  label: "SMTP",
  schemes: { smtp: 25, smtps: 465 },
  plainSchemes: { smtps: "smtp" },
  isReady: (server) => saysReady(server, async ({ read }) => String(await read(3)) === "220"),
  front: (server) =>
    behindProxy(server, (reporter) => ({
      handler: (wire) => new SmtpHandler(wire, reporter, isLoopback(server.host)),
      refuse: (client) => void client.end("421 4.3.2 Too many connections, try again later\r\n"),
    })),
};

async function provideOwn(name: string): Promise<Provider> {
  const { startSink } = await import("./sink.js");
  return {
    description: "SMTP, a private server that passes no mail on",
    async open() {
      const parts = { scheme: "smtp", user: USER, password: generatePassword() };
      return frontOrClose(SMTP, { name, parts, ...(await startSink()) });
    },
    close: async () => {},
  };
}

export const provide: DependencyType<"smtp">["provide"] = (config, context) =>
  provideNetwork(config, context, SMTP, () => provideOwn(config.name));
