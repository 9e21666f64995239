import { Agent } from "node:http";
import { S3, type S3ClientConfig } from "@aws-sdk/client-s3";
import type { Endpoint } from "../../../src/dependencies/dependency.js";

/** The SDK on one connection, with no retries. */
export function connectS3({ url, region, user, password, bucket }: Endpoint["fields"], config: S3ClientConfig = {}) {
  const s3 = new S3({
    endpoint: String(url),
    region: String(region),
    credentials: { accessKeyId: String(user), secretAccessKey: String(password) },
    maxAttempts: 1,
    requestHandler: { httpAgent: new Agent({ keepAlive: true, maxSockets: 1 }) },
    ...config,
  });
  const Bucket = String(bucket);
  return {
    s3,
    Bucket,
    put: (Key: string, Body = "", ContentType = "text/plain") => s3.putObject({ Bucket, Key, Body, ContentType }),
    get: async (Key: string) => (await s3.getObject({ Bucket, Key })).Body?.transformToString(),
    keys: async () => ((await s3.listObjectsV2({ Bucket })).Contents ?? []).map(({ Key }) => String(Key)),
    close: () => s3.destroy(),
  };
}
