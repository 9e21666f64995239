/** Requests by the names that S3 has for them. A path holds the world's own bucket and often a random key, so it names nothing. */
import type { CommandRequest } from "../../model/call.js";
import { withoutQuery } from "../../util/http.js";
import { decodePart } from "../network/address.js";

/** By the method, and the parameter that sets it apart. */
const ON_OBJECT: Record<string, string> = {
  "POST uploads": "CreateMultipartUpload",
  "PUT uploadId": "UploadPart",
  "POST uploadId": "CompleteMultipartUpload",
  "DELETE uploadId": "AbortMultipartUpload",
  "GET uploadId": "ListParts",
};
const ON_BUCKET: Record<string, string> = {
  "POST delete": "DeleteObjects",
  "GET uploads": "ListMultipartUploads",
  "GET versions": "ListObjectVersions",
  "GET ": "ListObjects",
  "PUT ": "CreateBucket",
  "POST ": "PostObject",
};

const SUBRESOURCE =
  /^(uploads|uploadId|delete|versions|acl|attributes|cors|encryption|legal-hold|lifecycle|location|logging|notification|object-lock|ownershipControls|policy|publicAccessBlock|replication|restore|retention|tagging|versioning|website)$/;

function capitalised(word: string): string {
  return word.replace(/(?:^|-)(.)/g, (_, first: string) => first.toUpperCase());
}

/** Its `args` are the bucket and the key, each of which may be empty. */
export function operationOf(method: string, path: string, isCopy: boolean): CommandRequest {
  const [, bucket = "", ...segments] = decodePart(withoutQuery(path)).split("/");
  const key = segments.join("/");
  const parameters = [...new URLSearchParams(path.slice(withoutQuery(path).length)).keys()];
  const subresource = parameters.find((name) => SUBRESOURCE.test(name)) ?? "";
  const verb = isCopy ? "Copy" : capitalised(method.toLowerCase());
  const usual = `${verb}${key ? "Object" : "Bucket"}${capitalised(subresource)}`;
  const named = (key ? ON_OBJECT : ON_BUCKET)[`${method} ${subresource}`] ?? usual;
  const name = !bucket && method === "GET" ? "ListBuckets" : named;
  return { kind: "command", name, args: [bucket, key], isWrite: !["GET", "HEAD", "OPTIONS"].includes(method) };
}

/** Whether all that a write does shows in the bucket's objects, as against in tags or settings. */
export function onlyChangesObjects({ name }: CommandRequest): boolean {
  return /^((Put|Post|Copy|Delete)Objects?|\w+MultipartUpload|UploadPart|CreateBucket)$/.test(name);
}
