// Signs a user up by mail. CHANGES names the ways in which it goes wrong.
import { randomInt, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { createTransport } from "nodemailer";

const { PORT, SMTP_URL, CHANGES = "" } = process.env;
const has = (change) => CHANGES.split(",").includes(change);
const mailer = createTransport(
  `${SMTP_URL}?greetingTimeout=400&socketTimeout=400${has("tls") ? "&requireTLS=true&tls.rejectUnauthorized=false" : ""}`,
);
const secrets = new Set();

async function signUp() {
  const [token, code] = [randomUUID(), String(randomInt(100_000, 1_000_000))];
  secrets.add(token).add(code);
  const origin = process.env.ORIGIN ?? `http://localhost:${PORT}`;
  const mail = {
    from: "Shop <shop@example.com>",
    to: "ada@example.com",
    bcc: has("bcc") ? "spy@example.com" : undefined,
    subject: has("subject") ? "Hello" : "Welcome, Ada",
    html: `<a href="${origin}/about">Shop</a> <a href="${origin}/verify?a=1&amp;secret=${token}">Go</a> Code: <b>${code}</b>`,
  };
  await mailer.sendMail(mail).catch((error) => {
    if (has("retry")) return mailer.sendMail(mail);
    if (!has("swallow")) throw error;
  });
}

const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  try {
    if (pathname === "/signup") await signUp();
    if (pathname === "/ready") await mailer.verify();
    if (pathname === "/verify" && !secrets.has(searchParams.get("secret"))) response.statusCode = 403;
    response.end();
  } catch {
    response.writeHead(503).end("mail is unavailable");
  }
}).listen(PORT, "127.0.0.1");

process.on("SIGTERM", () => server.close(() => process.exit()));
