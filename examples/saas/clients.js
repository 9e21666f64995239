// What the API and the worker both talk to. Every call has a deadline, and every client an error listener.
import { S3Client } from "@aws-sdk/client-s3";
import pg from "pg";

const { DATABASE_URL, S3_ENDPOINT, S3_ACCESS_KEY = "", S3_SECRET_KEY = "" } = process.env;

/** @param {unknown} error */
export const log = (error) => console.error(String(error));

export const pool = new pg.Pool({ connectionString: DATABASE_URL, connectionTimeoutMillis: 1000, query_timeout: 1500 });
pool.on("error", log).on("connect", (client) => client.on("error", log));

export const bucket = process.env.S3_BUCKET;

export const files = new S3Client({
  endpoint: S3_ENDPOINT,
  forcePathStyle: true,
  region: "us-east-1",
  credentials: { accessKeyId: S3_ACCESS_KEY, secretAccessKey: S3_SECRET_KEY },
  requestHandler: { requestTimeout: 1500, throwOnRequestTimeout: true },
});
