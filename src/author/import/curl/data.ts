/** What `--data` and its kin put in a body or a query. */
import type { Options } from "./flags.js";

/** Reads a file that a command names, as in `-d @order.json`. Standard input is `-`. */
export type ReadNamed = (file: string) => Buffer;

function percentEncode(bytes: Buffer): string {
  const encode = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return bytes.toString("latin1").replace(/[^\w.~-]/g, (char) => (char === " " ? "+" : encode(char)));
}

/** `text`, `=text`, `name=text`, `@file` or `name@file`. */
function urlEncode(value: string, read: ReadNamed): string {
  const [, name, mark, rest = value] = /^([^=]*)(=)(.*)$/s.exec(value) ?? /^([^@]*)(@)(.*)$/s.exec(value) ?? [];
  return (name ? `${name}=` : "") + percentEncode(mark === "@" ? read(rest) : Buffer.from(rest));
}

function pieceOf(flag: string, value: string, read: ReadNamed): Buffer {
  if (flag === "data-urlencode") return Buffer.from(urlEncode(value, read));
  if (flag === "data-raw" || !value.startsWith("@")) return Buffer.from(value);
  const bytes = read(value.slice(1));
  if (flag !== "data" && flag !== "data-ascii") return bytes;
  return Buffer.from(bytes.toString("latin1").replace(/[\r\n]/g, ""), "latin1");
}

/** All the data of a command as curl joins it, if it has any. */
export function dataOf(options: Options, read: ReadNamed): Buffer | undefined {
  const given = options.filter(([flag]) => flag === "json" || flag.startsWith("data"));
  const pieces = given.flatMap(([flag, value], index) => [
    Buffer.from(index > 0 && flag !== "json" ? "&" : ""),
    pieceOf(flag, value, read),
  ]);
  return given.length > 0 ? Buffer.concat(pieces) : undefined;
}

/** What `--url-query` adds. After a plus sign it is encoded already. */
export function queryOf(options: Options, read: ReadNamed): string[] {
  return options
    .filter(([flag]) => flag === "url-query")
    .map(([, value]) => (value.startsWith("+") ? value.slice(1) : urlEncode(value, read)));
}
