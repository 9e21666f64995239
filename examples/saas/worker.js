import { PutObjectCommand } from "@aws-sdk/client-s3";
import { Worker } from "bullmq";
import { Redis } from "ioredis";
import { createTransport } from "nodemailer";
import { bucket, files, log, pool } from "./clients.js";

const mailer = createTransport({ url: process.env.SMTP_URL, greetingTimeout: 1500, socketTimeout: 1500 });

/** A job that throws is tried again, so each is safe to repeat. @type {Record<string, (id: string) => Promise<void>>} */
const jobs = {
  async welcome(id) {
    const [{ email, token }] = (await pool.query("SELECT email, token FROM users WHERE id = $1", [id])).rows;
    const text = `Confirm your address: ${process.env.APP_URL}/confirmations/${token}`;
    await mailer.sendMail({ from: "hello@example.com", to: email, subject: "Welcome", text });
  },

  async receipt(id) {
    const [{ amount }] = (await pool.query("SELECT amount FROM invoices WHERE id = $1", [id])).rows;
    const key = `receipts/${id}.txt`;
    await files.send(
      new PutObjectCommand({ Bucket: bucket, Key: key, Body: `Paid: ${amount} cents`, ContentType: "text/plain" }),
    );
    await pool.query("UPDATE invoices SET receipt = $1 WHERE id = $2", [key, id]);
  },
};

const connection = new Redis(String(process.env.REDIS_URL), { maxRetriesPerRequest: null, retryStrategy: () => 200 });
connection.on("error", log);

const worker = new Worker("jobs", async ({ name, data }) => jobs[name]?.(data.id), { connection, runRetryDelay: 500 });
worker.on("error", log).on("failed", (_, error) => log(error));

process.once("SIGTERM", () => worker.close().then(() => process.exit()));
