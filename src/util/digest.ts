import { createHash } from "node:crypto";

/** In hex. */
export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Stands for a text or bytes too long to keep: `(5120 bytes, sha256 9f86d081884c7d65)`. */
export function digestOf(content: string | Buffer): string {
  const hash = sha256(content).slice(0, 16);
  return `(${Buffer.byteLength(content)} bytes, sha256 ${hash})`;
}

export function isDigest(text: string): boolean {
  return /^\(\d+ bytes, sha256 [\da-f]{16}\)$/.test(text);
}
