/** Apart from `decode.ts` because the detector is large, and most commands must start without it. */
import { chardet } from "jschardet";
import { decode, encodingOf } from "./decode.js";

/** The detector's name for each encoding that it may choose, and the standard's. More would misread short texts. */
const LABELS: Record<string, string> = {
  ascii: "utf-8",
  "utf-8": "utf-8",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  cp1252: "windows-1252",
};

/**
 * For prose and source code, which were not written for firedrill and are never written back. It does not throw. With
 * no byte-order mark, one invalid byte can make UTF-8 read as Windows-1252.
 */
export function decodeByGuess(bytes: Buffer): string {
  const options = { includeEncodings: Object.keys(LABELS), compatNames: false, maxBytes: bytes.length + 1 };
  const detected = LABELS[chardet.detect(bytes, options).encoding ?? "utf-8"];
  // A long source is cut anywhere. Also, unless it streams, Node 20 reads Windows-1252 as Latin-1.
  return decode(bytes, encodingOf(bytes, detected), { fatal: false, stream: true });
}
