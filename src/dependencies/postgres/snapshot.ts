/**
 * A data folder as one buffer: a checksum, the length of the listing, the listing as JSON, and the files' contents.
 * Equal files are stored once, and most of a new cluster is three copies of one database.
 */
import { createHash } from "node:crypto";
import { chownSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Part of every cached snapshot's name. Raise it when the layout, or the way a cluster is made, changes. */
export const SNAPSHOT_VERSION = 2;

export interface Owner {
  uid: number;
  gid: number;
}

/** A folder has no range. A folder is listed before what it holds. */
type Entry = [path: string, range?: [start: number, end: number]];

/** Free space and visibility maps: a fifth of the files, which Postgres makes again when it wants them. */
const REBUILT = /_(fsm|vm)$/;

const CHECKSUM_BYTES = 20;
const LISTING_START = CHECKSUM_BYTES + 4;

function checksum(bytes: Buffer): Buffer {
  return createHash("sha1").update(bytes).digest();
}

export function takeSnapshot(folder: string): Buffer {
  const ranges = new Map<string, [number, number]>();
  const contents: Buffer[] = [];
  let size = 0;
  const entries = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => !REBUILT.test(path))
    .sort()
    .map((path): Entry => {
      if (statSync(join(folder, path)).isDirectory()) return [path];
      const content = readFileSync(join(folder, path));
      const key = checksum(content).toString("hex");
      if (!ranges.has(key)) {
        ranges.set(key, [size, size + content.length]);
        contents.push(content);
        size += content.length;
      }
      return [path, ranges.get(key)];
    });
  const listing = Buffer.from(JSON.stringify(entries));
  const snapshot = Buffer.concat([Buffer.alloc(LISTING_START), listing, ...contents]);
  snapshot.writeUInt32BE(listing.length, CHECKSUM_BYTES);
  checksum(snapshot.subarray(CHECKSUM_BYTES)).copy(snapshot);
  return snapshot;
}

/** Whether the snapshot still matches its checksum. */
export function isIntact(snapshot: Buffer): boolean {
  return checksum(snapshot.subarray(CHECKSUM_BYTES)).equals(snapshot.subarray(0, CHECKSUM_BYTES));
}

/** Fills an empty folder. It blocks, because a thousand small writes take several times as long through promises. */
export function restoreSnapshot(snapshot: Buffer, folder: string, owner?: Owner): void {
  const listingEnd = LISTING_START + snapshot.readUInt32BE(CHECKSUM_BYTES);
  const entries: Entry[] = JSON.parse(snapshot.toString("utf8", LISTING_START, listingEnd));
  const contents = snapshot.subarray(listingEnd);
  for (const [name, range] of entries) {
    const path = join(folder, name);
    if (range) writeFileSync(path, contents.subarray(...range), { mode: 0o600 });
    else mkdirSync(path, { mode: 0o700 });
    if (owner) chownSync(path, owner.uid, owner.gid);
  }
}
