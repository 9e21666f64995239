import { S3 } from "@aws-sdk/client-s3";
import pg from "pg";

const { ALBUM_DB } = process.env;
export const db = ALBUM_DB
  ? new pg.Pool({ connectionString: ALBUM_DB, query_timeout: 700 }).on("error", () => {})
  : undefined;

export const Bucket = process.env.S3_BUCKET;
export const s3 = new S3({
  endpoint: process.env.S3_ENDPOINT,
  maxAttempts: 1,
  requestChecksumCalculation: "WHEN_REQUIRED",
  requestHandler: { requestTimeout: 700, throwOnRequestTimeout: true },
});
