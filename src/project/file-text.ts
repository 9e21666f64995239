import { UsageError } from "../core/errors.js";
import { describeBytes, LIMITS } from "../core/limits.js";
import { textOfFile } from "../core/text-of-file.js";
import { decode, encodingOf } from "../encoding/decode.js";

/** A file's text, with LF line ends. */
export function readText(bytes: Buffer, file: string): string {
  if (bytes.length > LIMITS.fileBytes) {
    const message = `The file is larger than the limit of ${describeBytes(LIMITS.fileBytes)}.`;
    throw new UsageError(message, { at: { file }, next: "Split it into several files." });
  }
  return textOfFile(bytes, file).replace(/\r\n?/g, "\n");
}

/** Replaces a stretch of what `readText` gave. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

const LINE_END = /\r\n?|\n/g;

/** `write` gets the line ends of `original`, and gives the text to save in its encoding and with its byte-order mark. */
function rewrite(original: Buffer, write: (ends: string[]) => string): Buffer {
  const encoding = encodingOf(original);
  const before = decode(original, encoding, { ignoreBOM: true });
  const mark = before.startsWith("\uFEFF") ? "\uFEFF" : "";
  const bytes = Buffer.from(mark + write(before.match(LINE_END) ?? []), encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** Encodes `text` with the line ends, encoding and byte-order mark of `original`. */
export function encodeLike(original: Buffer, text: string): Buffer {
  return rewrite(original, ([first = "\n"]) => text.replaceAll("\n", first));
}

/** The file with the edits made in its `text`. Every other line keeps its own end, where a file has several kinds. */
export function withEdits(original: Buffer, text: string, edits: Edit[]): Buffer {
  return rewrite(original, (ends) => {
    let [line, at] = [0, 0];
    const take = (end: number): string => {
      const piece = text.slice(at, end).replaceAll("\n", () => ends[line++] ?? "\n");
      at = end;
      return piece;
    };
    const pieces = edits
      .toSorted((a, b) => a.start - b.start)
      .map((edit) => {
        const before = take(edit.start);
        take(edit.end);
        return before + edit.text.replaceAll("\n", ends[line] ?? ends.at(-1) ?? "\n");
      });
    return pieces.join("") + take(text.length);
  });
}
