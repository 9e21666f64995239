import { describe } from "vitest";
import { callConformance } from "../calls/conformance.js";
import { conformance } from "../conformance.js";
import { connectSmtp, LIST_SERVER } from "./support.js";

const errors = { "reject-new": /421 4.3.2 Too many connections/, error: /451 4.3.0/ };

describe("a provided mail server", () => {
  /** It keeps no mail, so what it accepted is kept here, by each instance's own password. */
  const accepted = new Map<unknown, string>();
  conformance({
    entry: { type: "smtp" },
    errors,
    async connect(fields) {
      const { send, ask, close } = await connectSmtp(fields);
      return {
        read: () => ask("NOOP").then(() => accepted.get(fields.password)),
        write: (value) => send(value).then(() => accepted.set(fields.password, value)),
        close,
      };
    },
  });
});

describe("a started mail server", () => {
  conformance({
    entry: LIST_SERVER,
    errors,
    async connect(fields) {
      const { send, ask, close } = await connectSmtp(fields);
      return { read: async () => JSON.parse(await ask("VRFY list")).at(-1), write: send, close };
    },
  });
});

describe("mails as calls", () => {
  callConformance({
    entry: LIST_SERVER,
    async connect(fields) {
      const { send, ask, close } = await connectSmtp(fields);
      return {
        add: send,
        items: async () => JSON.parse(await ask("VRFY list")),
        clear: () => ask("VRFY clear"),
        blunder: () => send("x", "nobody@example.com"),
        close,
      };
    },
    isAdd: ({ asked }) => asked.kind === "mail",
    asked: {
      kind: "mail",
      sender: "app@example.com",
      recipients: ["ada@example.com"],
      message: Buffer.from("Subject: a\r\n\r\nHello\r\n"),
    },
    errors: { error: errors.error, reset: /ECONNRESET|Connection closed/ },
    blunderCode: "550",
  });
});
