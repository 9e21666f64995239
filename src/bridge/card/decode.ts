import { stripVTControlCharacters } from "node:util";

/** An image pasted into Markdown: thousands of characters that are not writing. */
const INLINE_DATA = /data:[\w/+.-]+;base64,[\w+/=]+/g;

const CONTROL = /[^\P{Cc}\t\n\f\r]/gu;
/** A few control characters are an export's leftovers. Compressed data has twice this share, and programs more. */
const CONTROL_SHARE = 0.05;

/** A file's text as editors save it, or undefined if it is not text. Bytes that were `cut` may end inside a character. */
export function decode(bytes: Buffer, cut: boolean): string | undefined {
  const raw = stripVTControlCharacters(characters(bytes, cut));
  const text = raw.replace(CONTROL, "");
  if (text.length < raw.length * (1 - CONTROL_SHARE) || /^(\{\\rtf|%PDF-)/.test(text)) return undefined;
  return text.replace(/\r\n?/g, "\n").replace(INLINE_DATA, "data:").normalize().trim();
}

function characters(bytes: Buffer, cut: boolean): string {
  const read = (encoding: string, fatal = false): string => {
    const decoder = new TextDecoder(encoding, { fatal });
    // Unless it streams, the decoder of some versions of Node reads Windows-1252 as Latin-1.
    return decoder.decode(bytes, { stream: true }) + (cut ? "" : decoder.decode());
  };
  const wide = utf16Order(bytes);
  if (wide) return read(wide);
  try {
    return read("utf-8", true);
  } catch {
    // One bad byte in a file that is otherwise UTF-8 must not garble every other accent in it.
    const lenient = read("utf-8");
    const damaged = lenient.match(/\uFFFD/g)?.length ?? 0;
    const sound = lenient.match(/[^\p{ASCII}\uFFFD]/gu)?.length ?? 0;
    return sound > damaged ? lenient : read("windows-1252");
  }
}

/** By the byte order mark, or without one by the zero half of most Latin characters. */
function utf16Order(bytes: Buffer): "utf-16le" | "utf-16be" | undefined {
  const start = bytes.subarray(0, 200);
  const mostlyZero = (parity: number): boolean =>
    start.filter((byte, index) => byte === 0 && index % 2 === parity).length > start.length / 4;
  if ((start[0] === 0xff && start[1] === 0xfe) || mostlyZero(1)) return "utf-16le";
  if ((start[0] === 0xfe && start[1] === 0xff) || mostlyZero(0)) return "utf-16be";
  return undefined;
}
