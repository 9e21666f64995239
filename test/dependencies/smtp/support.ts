import SMTPConnection from "nodemailer/lib/smtp-connection";
import type { Endpoint } from "../../../src/dependencies/dependency.js";

export const LIST_SERVER = { type: "smtp", start: `node ${import.meta.dirname}/list-server.js` } as const;

/** One connection of nodemailer's, which logs in if there is a password. */
export async function connectSmtp({ host, port, user, password }: Endpoint["fields"]) {
  const connection = new SMTPConnection({ host: String(host), port: Number(port) });
  const failed = new Promise<never>((_, reject) => {
    connection.on("error", reject).on("end", () => setImmediate(() => reject(new Error("Connection closed"))));
  });
  const step = (begin: (done: (error?: unknown, result?: unknown) => void) => void) =>
    Promise.race([
      failed,
      new Promise((resolve, reject) => begin((error, result) => (error ? reject(error) : resolve(result)))),
    ]);
  await step((done) => connection.connect(done));
  if (password) await step((done) => connection.login({ user: String(user), pass: String(password) }, done));
  return {
    async send(subject: string, to = "ada@example.com") {
      const text = `Subject: ${subject}\r\n\r\nHello`;
      await step((done) => connection.send({ from: "app@example.com", to: [to] }, text, done)).catch(async (error) => {
        if (error.responseCode) await step((done) => connection.reset(done));
        throw error;
      });
    },
    /** It has no public way to send another command. */
    ask: (command: string) =>
      step((done) => {
        connection._responseActions.push((reply: string) => done(/^2/.test(reply) ? null : new Error(reply), reply));
        connection._sendCommand(command);
      }).then((reply) => String(reply).slice(4)),
    close: () => connection.close(),
  };
}
