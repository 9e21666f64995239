import { sha256 } from "../util/digest.js";

const LFS_POINTER = /^version \S+git-lfs\S+\noid sha256:([\da-f]{64})\n/;

/** The hash of the file that these bytes stand for, if they are what git holds in place of a file in LFS. */
export function lfsHashIn(bytes: Buffer): string | undefined {
  return LFS_POINTER.exec(bytes.toString("latin1", 0, 200))?.[1];
}

/** A checkout may change the line ends of text, and git holds only a pointer to a file in LFS. */
export function contentOf(bytes: Buffer): string {
  if (bytes.includes(0)) return sha256(bytes);
  return lfsHashIn(bytes) ?? sha256(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}
