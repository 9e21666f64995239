/** An image pasted into Markdown: thousands of characters that are not writing. */
const INLINE_DATA = /data:[\w/+.-]+;base64,[\w+/=]+/g;

/** The text of a file as editors save it, or undefined if it is not text. The bytes may stop inside a character. */
export function decode(bytes: Buffer): string | undefined {
  const text = characters(bytes);
  if (text.includes("\0") || text.startsWith("{\\rtf") || text.startsWith("%PDF-")) return undefined;
  return text.replace(/\r\n?/g, "\n").replace(INLINE_DATA, "data:").normalize().trim();
}

function characters(bytes: Buffer): string {
  const read = (encoding: string, fatal = false): string =>
    new TextDecoder(encoding, { fatal }).decode(bytes, { stream: true });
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
