import { isUtf8 } from "node:buffer";
import { lfsHashIn } from "../../policy/content.js";
import { sha256 } from "../../util/digest.js";

/** One that closes a block comment, or holds another line break, may have code after it. Go reads `//go:` as an order. */
const SLASHES = /^\s*\/\/(?!go:|.*\*\/).*$/;
const HASH = /^\s*#(?![![]).*$/;

/** A line that is all comment, by the file's name. */
const COMMENTS: [name: RegExp, line: RegExp][] = [
  [/\.([cm]?[jt]sx?|go|java|kts?|rs|php)$/, SLASHES],
  [/\.(sh|bash|zsh|py|rb|pl|exs|ya?ml|toml)$|(^|\/)[^./]+$/, HASH],
  [/\.sql$/, /^\s*--(?!.*\*\/).*$/],
];

/** A script without its blank lines and lines of comment; other text whole; and the hash of what is no text. */
export function essenceOf(file: string, bytes: Buffer): string {
  if (!isUtf8(bytes)) return sha256(bytes);
  const lines = bytes.toString().split(/\r?\n/);
  const comment = COMMENTS.find(([name]) => name.test(file))?.[1];
  if (!comment) return lines.join("\n");
  // After a backslash, even an empty line changes the command.
  const counts = (line: string, index: number): boolean =>
    lines[index - 1]?.endsWith("\\") || (line.trim() !== "" && !comment.test(line));
  return lines
    .filter(counts)
    .map((line) => line.replace(/(?<![\\\s])\s+$/, ""))
    .join("\n");
}

/** Whether what git has stands for the very bytes that are on disk. */
export function isPointerTo(stored: Buffer, onDisk: Buffer): boolean {
  const hash = lfsHashIn(stored);
  return hash !== undefined && hash === sha256(onDisk);
}
