import { open, stat } from "node:fs/promises";
import type { Check } from "../check.js";
import { expectKeys, expectMilliseconds } from "../options.js";
import { HealthError } from "../reason.js";

interface FileOptions {
  /** Milliseconds since the last change, beyond which the file is stale. */
  maxAge?: number;
  /** The file that this one is made from. If that has changed since, this one is stale. */
  newerThan?: string | URL;
  /** What the file must start with. */
  header?: string | Uint8Array;
}

/** Checks that a file is there, not empty and fresh. It reads the header at most, and never makes the file. */
export function fileCheck(path: string | URL, options: FileOptions = {}): Check {
  if (typeof path !== "string" && !(path instanceof URL)) throw new TypeError("fileCheck: the path is missing");
  expectKeys("fileCheck", options, [], ["maxAge", "newerThan", "header"]);
  const { maxAge = Number.POSITIVE_INFINITY, newerThan, header } = options;
  expectMilliseconds("fileCheck: maxAge", maxAge, Number.POSITIVE_INFINITY);

  return async () => {
    const file = await stat(path).catch(missing);
    if (!file.isFile() || file.size === 0) throw new HealthError("invalid", `${path} is empty or not a file`);
    if (Date.now() - file.mtimeMs > maxAge) throw new HealthError("stale", `${path} is over ${maxAge} ms old`);
    if (newerThan && (await stat(newerThan).catch(missing)).mtimeMs > file.mtimeMs) {
      throw new HealthError("stale", `${path} is older than ${newerThan}`);
    }
    if (header && !(await startsWith(path, Buffer.from(header)))) {
      throw new HealthError("invalid", `${path} does not start with the expected header`);
    }
  };
}

function missing(error: NodeJS.ErrnoException): never {
  const absent = error.code === "ENOENT" || error.code === "ENOTDIR";
  throw absent ? new HealthError("missing", error.message, { cause: error }) : error;
}

async function startsWith(path: string | URL, header: Buffer): Promise<boolean> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(header.length), 0, header.length, 0);
    return header.equals(buffer.subarray(0, bytesRead));
  } finally {
    await file.close();
  }
}
