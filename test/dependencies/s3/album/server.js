// Keeps photos in a bucket. CHANGES names the ways in which it goes wrong.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { GetObjectCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { Bucket, db, s3 } from "./stores.js";

const has = (change) => (process.env.CHANGES ?? "").split(",").includes(change);

const routes = {
  "GET /ready": () => s3.headBucket({ Bucket }).then(() => ({})),
  async "POST /photos"() {
    const photo = { Key: `photos/${randomUUID()}.png`, Body: "photo", ContentType: has("type") ? "a/b" : "image/png" };
    await s3.putObject({ Bucket, ...photo }).catch((error) => has("swallow") || Promise.reject(error));
    await db?.query("INSERT INTO photos (key) VALUES ($1)", [photo.Key]);
    return {};
  },
  "DELETE /cover": () => s3.deleteObject({ Bucket, Key: "cover.png" }).then(() => ({})),
  async "POST /uploads"() {
    const object = { Bucket, Key: `uploads/${randomUUID()}` };
    return {
      put: await getSignedUrl(s3, new PutObjectCommand(object)),
      get: await getSignedUrl(s3, new GetObjectCommand(object)),
    };
  },
};

const server = createServer(async ({ method, url }, response) => {
  response.setHeader("content-type", "application/json");
  try {
    response.end(JSON.stringify(await routes[`${method} ${url}`]()));
  } catch {
    response.writeHead(503).end('{"error":"storage is unavailable"}');
  }
}).listen(process.env.PORT, "127.0.0.1");

process.on("SIGTERM", () => server.close(() => process.exit()));
