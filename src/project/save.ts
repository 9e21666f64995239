import { randomBytes } from "node:crypto";
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  linkSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf, messageOf, UsageError } from "../core/errors.js";

/** Has `place` move a complete file to `path`, so that nobody ever reads half of one. */
function writeWhole(path: string, file: string, bytes: Buffer, place: (draft: string) => void, mode?: number): void {
  const draft = `${path}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, bytes, { flag: "wx", flush: true, mode });
    place(draft);
  } catch (error) {
    const message =
      codeOf(error) === "EEXIST" ? "The file already exists." : `The file cannot be written: ${messageOf(error)}.`;
    throw new UsageError(message, { at: { file } });
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}

/** Writes a file that must not exist yet. `file` is its path from `root`. */
export function createFile(root: string, file: string, text: string): void {
  const path = resolve(root, file);
  writeWhole(path, file, Buffer.from(text), (draft) => linkSync(draft, path));
}

/** Whether `draft` now has that owner and group. Only root may give a file away. */
function giveTo({ uid, gid }: Stats, draft: string): boolean {
  try {
    const own = statSync(draft);
    if (own.uid !== uid || own.gid !== gid) chownSync(draft, uid, gid);
    return true;
  } catch {
    return false;
  }
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Replaces a file, keeping its owner and its mode, and through a link if it is one. That is atomic unless the file is
 * another user's, when only writing into it keeps it theirs. If they allow no such write, the file becomes the caller's.
 */
export function replaceFile(root: string, file: string, bytes: Buffer): { hasNewOwner: boolean } {
  const path = realpathSync(resolve(root, file));
  const old = statSync(path);
  let hasNewOwner = false;
  const place = (draft: string): void => {
    const isGiven = giveTo(old, draft);
    if (isGiven || !isWritable(path)) {
      chmodSync(draft, old.mode);
      renameSync(draft, path);
      hasNewOwner = !isGiven;
      return;
    }
    // The draft has shown that there is room, and gives it up.
    rmSync(draft);
    writeFileSync(path, bytes, { flag: "r+", flush: true });
    truncateSync(path, bytes.length);
  };
  writeWhole(path, file, bytes, place, old.mode);
  return { hasNewOwner };
}
