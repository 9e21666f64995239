/** What real clients send, and the effects that are made of it. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createTransport } from "nodemailer";
import { describe, expect, it, onTestFinished } from "vitest";
import { Message } from "../../../src/dependencies/smtp/message.js";
import { callEffects } from "../../../src/engine/effects/call-effects.js";
import { missing } from "../../support/needs.js";
import { setTrap } from "../calls/conformance.js";
import { type Entry, eventually, open, rawClient, readLog } from "../support.js";
import { LIST_SERVER } from "./support.js";

const MAIL = { from: "Shop <shop@example.com>", to: "ada@example.com", subject: "Hello", text: "Hi" };

async function mailbox(entry: Entry = { type: "smtp" }) {
  const instance = await open(entry);
  const log = readLog(instance);
  const mails = async () => (await callEffects(log.calls)).map(({ call, details }) => ({ ...call, ...details }));
  return { instance, log, mails, url: String(instance.fields.url), port: Number(instance.fields.port) };
}

describe("nodemailer", () => {
  it.each([
    ["no login", {}],
    ["PLAIN", { auth: { user: "anyone", pass: "anything" }, authMethod: "PLAIN" }],
    ["LOGIN", { auth: { user: "anyone", pass: "anything" }, authMethod: "LOGIN" }],
  ])("sends with %s", async (_, options) => {
    const { port, mails } = await mailbox();
    await createTransport({ host: "127.0.0.1", port, ...options }).sendMail(MAIL);
    expect(await mails()).toMatchObject([{ from: "shop@example.com", to: "ada@example.com", subject: "Hello" }]);
  });

  it("makes one call of each mail of a pool, and no effect of one that is refused", async () => {
    const { instance, url, mails } = await mailbox();
    const pool = createTransport(`${url}?pool=true&maxConnections=2`);
    onTestFinished(() => pool.close());
    await Promise.all([..."abcdef"].map((subject) => pool.sendMail({ ...MAIL, subject })));
    expect(instance.usage().connections).toBe(2);
    await instance.setFault({ kind: "error" });
    await expect(pool.sendMail(MAIL)).rejects.toMatchObject({ responseCode: 451 });
    await expect(createTransport(url).verify()).rejects.toThrow(/451/);
    expect((await mails()).map(({ subject }) => subject).sort()).toEqual([..."abcdef"]);
  });

  it("shows every recipient, the decoded text, and the links of both parts", async () => {
    const { url, mails } = await mailbox();
    await createTransport(url).sendMail({
      ...MAIL,
      cc: "Bo <bo@example.com>",
      bcc: "audit@example.com",
      subject: "Grüße, Ada",
      text: `Öffne (http://a.test/v?t=${"x".repeat(90)}&u=1).\n.a dot\n.\nOr <http://a.test/wiki/A_(b)>, [http://a.test/m](http://a.test/m)`,
      html: `<!-- <a href="http://a.test/hidden"> --><img src="http://a.test/logo"><a title="a > b" HREF='http://a.test/h?a=1&amp;b&#x3D;2&copy=3'>Go</a>`,
      attachments: [{ filename: "a.pdf", content: Buffer.alloc(3_000_000) }],
    });
    expect(await mails()).toEqual([
      {
        from: "shop@example.com",
        to: ["ada@example.com", "audit@example.com", "bo@example.com"],
        subject: "Grüße, Ada",
        text: expect.stringMatching(/^Öffne .*\n\.a dot\n\.\nOr /),
        links: [
          `http://a.test/v?t=${"x".repeat(90)}&u=1`,
          "http://a.test/wiki/A_(b)",
          "http://a.test/m",
          "http://a.test/h?a=1&b=2&copy=3",
        ],
        cc: ["bo@example.com"],
        bcc: ["audit@example.com"],
        attachments: [{ filename: "a.pdf", type: "application/pdf" }],
      },
    ]);
  });

  it("has the text that a reader sees of a mail that is only HTML", async () => {
    const { url, mails } = await mailbox();
    const html = "<style>p { color: #123456 }</style><p>Your\n code:</p><p><b>987</b>654 &amp; more</p>";
    await createTransport(url).sendMail({ ...MAIL, text: undefined, html });
    expect(await mails()).toMatchObject([{ text: "Your code:\n987654 & more", links: [] }]);
  });

  it("is not offered the TLS of a local server, and a client that insists is relayed unread", async () => {
    const { instance, port, log, mails } = await mailbox(LIST_SERVER);
    await createTransport({ host: "127.0.0.1", port }).sendMail(MAIL);
    expect([(await mails()).length, log.count("unread")]).toEqual([1, 0]);
    const tls = { rejectUnauthorized: false };
    const pool = createTransport({ host: "127.0.0.1", port, requireTLS: true, tls, pool: true });
    onTestFinished(() => pool.close());
    await pool.sendMail(MAIL);
    expect(log.count("unread")).toBeGreaterThan(0);
    await instance.setFault({ kind: "error" });
    expect(instance.usage().undeliverable).toMatch(/TLS/);
  });
});

it.skipIf(missing("python"))("takes mail from Python's smtplib, which goes on after an error", async () => {
  const { instance, port, mails } = await mailbox();
  setTrap(instance, "error", () => true);
  const script = `
import smtplib
from email.message import EmailMessage
mail = EmailMessage()
mail["From"], mail["To"], mail["Bcc"], mail["Subject"] = "shop@example.com", "ada@example.com", "bo@example.com", "Grüße"
mail.set_content("Größe: http://a.test/?code=${"7".repeat(100)}")
with smtplib.SMTP("127.0.0.1", ${port}, local_hostname="localhost") as smtp:
    smtp.login("anyone", "anything")
    try: smtp.send_message(mail)
    except smtplib.SMTPSenderRefused as error: print(error.smtp_code)
    smtp.send_message(mail)`;
  expect((await promisify(execFile)("python3", ["-c", script])).stdout).toBe("451\n");
  expect(await mails()).toMatchObject([
    { to: ["ada@example.com", "bo@example.com"], subject: "Grüße", links: [`http://a.test/?code=${"7".repeat(100)}`] },
  ]);
});

describe("a client that pipelines", () => {
  const ENVELOPE = "MAIL FROM:<a@example.com>\r\nRCPT TO:<b@example.com>\r\n";

  it("gets its replies in order, also after its FIN, and a mail that it drops is no effect", async () => {
    const { instance, port, mails } = await mailbox();
    setTrap(instance, "error", () => true);
    const { socket, closed, text } = await rawClient(port);
    socket.end(`HELO a\r\n${ENVELOPE}${ENVELOPE}RSET\r\n${ENVELOPE}DATA\r\nSubject: one\r\n\r\n.\r\nQUIT\r\n`);
    await closed;
    expect(text().match(/^\d+/gm)?.join(" ")).toBe("220 250 451 503 250 250 250 250 250 354 250 221");
    expect(await mails()).toMatchObject([{ from: "a@example.com", subject: "one" }]);
  });

  it("leaves nothing open if it hangs up on a mail that hangs", async () => {
    const { instance, port, mails } = await mailbox();
    const { caught } = setTrap(instance, "hang", () => true);
    const { socket, closed } = await rawClient(port);
    socket.write(`HELO a\r\n${ENVELOPE}DATA\r\n`);
    await caught;
    socket.end();
    await closed;
    await eventually(() => expect(instance.usage().open).toBe(0));
    expect(await mails()).toEqual([]);
  });
});

it("finds the end of a mail wherever its bytes are split", () => {
  const sent = Buffer.from("..a\r\n..\r\n\r\n.\r\nQUIT\r\n");
  for (let at = 1; at < sent.indexOf("QUIT"); at++) {
    const message = new Message();
    const taken = message.take(sent.subarray(0, at)) + message.take(sent.subarray(at));
    expect([taken, String(message.content)]).toEqual([sent.indexOf("QUIT"), ".a\r\n.\r\n\r\n"]);
  }
});
