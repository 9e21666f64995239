/** The packets that open a connection. Unlike later messages, they have a code in place of a type. */
import { Fields, int32 } from "./messages.js";

const CANCEL_CODE = 80877102;
const SSL_CODE = 80877103;
const GSS_CODE = 80877104;

/** The server's own limit. */
const LONGEST_PACKET = 10_000;

export const SSL_REQUEST = Buffer.concat([int32(8), int32(SSL_CODE)]);

/** The server's answer to a request for encryption that it does not offer. */
export const NO_ENCRYPTION = Buffer.from("N");

export type Opening =
  | { kind: "incomplete" | "cancel" | "unknown" }
  | { kind: "encryption"; length: number }
  | { kind: "startup"; length: number; parameters: Map<string, string> };

/** What the bytes at the start of a connection are. A TLS handshake with no request before it is `unknown`. */
export function readOpening(bytes: Buffer): Opening {
  if (bytes.length < 8) return { kind: bytes[0] ? "unknown" : "incomplete" };
  const length = bytes.readUInt32BE(0);
  const code = bytes.readUInt32BE(4);
  if (length === 8 && (code === SSL_CODE || code === GSS_CODE)) return { kind: "encryption", length };
  if (code === CANCEL_CODE) return { kind: "cancel" };
  if (code >>> 16 !== 3 || length < 9 || length > LONGEST_PACKET) return { kind: "unknown" };
  if (bytes.length < length) return { kind: "incomplete" };
  try {
    const fields = new Fields(bytes.subarray(0, length), 8);
    const parameters = new Map<string, string>();
    for (let name = fields.string(); name; name = fields.string()) parameters.set(name, fields.string());
    return { kind: "startup", length, parameters };
  } catch {
    return { kind: "unknown" };
  }
}

/** The server settings that a startup packet asks for, directly or through `options`. Names are in lower case. */
export function startupSettings(parameters: Map<string, string>): Map<string, string> {
  const settings = new Map<string, string>();
  const switches = (parameters.get("options") ?? "").matchAll(/(?:-c\s*|--)([\w.-]+)=((?:\\.|\S)*)/g);
  for (const [, name = "", value = ""] of switches) {
    settings.set(name.toLowerCase().replaceAll("-", "_"), value.replace(/\\(.)/g, "$1"));
  }
  for (const [name, value] of parameters) {
    if (!/^(user|database|options|replication|_pq_\..*)$/.test(name)) settings.set(name.toLowerCase(), value);
  }
  return settings;
}
