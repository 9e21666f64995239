/** All that a bucket holds at one moment. */
import { createHash } from "node:crypto";
import { UnreadableState } from "../state.js";
import { type Bucket, type Listed, S3Error } from "./bucket.js";

const MOST_OBJECTS = 10_000;

/** Past this in one bucket, an object is still compared, but cannot be put back. */
const KEPT_BYTES = 128 * 1024 * 1024;

const STORED_HEADER = /^(content-(type|encoding|disposition|language)|cache-control|expires|x-amz-meta-.*)$/;

export interface StoredObject extends Listed {
  headers: Record<string, string>;
  /** Of its bytes and headers. An ETag also depends on how it was uploaded. */
  digest: string;
  body?: Buffer;
}

/** By key. */
export type Objects = ReadonlyMap<string, StoredObject>;

/** Nothing if it has gone since it was listed. */
async function download(bucket: Bucket, listed: Listed, keeps: boolean): Promise<StoredObject | undefined> {
  const response = await bucket
    .get(listed.key)
    .catch((error: unknown) => (error instanceof S3Error && error.status === 404 ? undefined : Promise.reject(error)));
  if (!response) return undefined;
  const stored = Object.entries(response.headers).filter(([name]) => STORED_HEADER.test(name));
  const headers = Object.fromEntries(stored.map(([name, value]) => [name, String(value)]).sort());
  const hash = createHash("sha256").update(JSON.stringify(headers));
  const chunks: Buffer[] = [];
  for await (const chunk of response) {
    hash.update(chunk);
    if (keeps) chunks.push(chunk);
  }
  return { ...listed, headers, digest: hash.digest("hex"), body: keeps ? Buffer.concat(chunks) : undefined };
}

/** Downloads only what is not among the `known`, or no longer as it is there. */
export async function readObjects(bucket: Bucket, known: Objects): Promise<Objects> {
  const listing = await bucket.list(MOST_OBJECTS);
  if (listing.length > MOST_OBJECTS) throw new UnreadableState(`its bucket has over ${MOST_OBJECTS} objects`, true);
  let room = KEPT_BYTES;
  const objects = await Promise.all(
    listing.map((listed) => {
      const keeps = listed.size <= room;
      if (keeps) room -= listed.size;
      const old = known.get(listed.key);
      return old?.etag === listed.etag && old.size === listed.size ? old : download(bucket, listed, keeps);
    }),
  );
  return new Map(objects.flatMap((object) => (object ? [[object.key, object]] : [])));
}

/** What is new or has other content, and what is gone. So an object whose content is replaced counts as added. */
export function compareObjects(before: Objects, after: Objects): { added: StoredObject[]; removed: StoredObject[] } {
  return {
    added: [...after.values()].filter(({ key, digest }) => before.get(key)?.digest !== digest),
    removed: [...before.values()].filter(({ key }) => !after.has(key)),
  };
}
