import { type Decoder, NOTHING } from "../../proxy/rewriter.js";
import { type MarkerKind, markerIn } from "./markers.js";
import { encodeString, endOfValue, readToken } from "./resp.js";

const READONLY = "READONLY You can't write against a read only replica.";

const MARKER_REPLIES: Record<MarkerKind, Buffer> = {
  readonly: Buffer.from(`-${READONLY}\r\n`),
  failed: Buffer.from("-ERR internal server error\r\n"),
  abort: NOTHING,
  role: NOTHING,
};

/** How the server refuses a write in a script that was sent by a `_RO` command. */
const SCRIPT_WROTE =
  /^-ERR (?:Write commands are not allowed from read-only scripts\.|Can not execute a script with write flag using \*_ro command\.)/;

const PRIMARY = { host: "127.0.0.1", port: 6379 };

/** The reply to ROLE, HELLO or INFO as a replica in good standing gives it. */
function asReplica(reply: string): string {
  if (reply.startsWith(`*3\r\n${encodeString("master")}`)) {
    return `*5\r\n${encodeString("slave")}${encodeString(PRIMARY.host)}:${PRIMARY.port}\r\n${encodeString("connected")}:0\r\n`;
  }
  const [header, type] = /^([$=])\d+\r\n/.exec(reply) ?? [];
  if (!header) return reply.replace(`role\r\n${encodeString("master")}`, `role\r\n${encodeString("replica")}`);
  const fields = [
    `master_host:${PRIMARY.host}`,
    `master_port:${PRIMARY.port}`,
    "master_link_status:up",
    "slave_read_only:1",
  ];
  const info = reply.slice(header.length, -2).replace("\nrole:master\r", `\nrole:slave\r\n${fields.join("\r\n")}\r`);
  return `${type}${info.length}\r\n${info}\r\n`;
}

/** Decodes what the server sends, and turns its replies to markers into what they stand for. */
export function replyDecoder(scriptsWereRenamed: () => boolean): Decoder {
  let roleIsNext = false;

  function readRole(bytes: Buffer, offset: number): ReturnType<Decoder> {
    const end = endOfValue(bytes, offset);
    if (typeof end === "string") return end;
    const reply = bytes.toString("latin1", offset, end);
    // A push can come between any two replies.
    roleIsNext = reply.startsWith(">");
    return { length: end - offset, replacement: Buffer.from(roleIsNext ? reply : asReplica(reply), "latin1") };
  }

  function editError(error: string): Buffer | undefined {
    const kind = markerIn(error);
    roleIsNext = kind === "role";
    if (kind) return MARKER_REPLIES[kind];
    if (!scriptsWereRenamed() || !SCRIPT_WROTE.test(error)) return undefined;
    return Buffer.from(error.replace(SCRIPT_WROTE, `-${READONLY}`), "latin1");
  }

  return (bytes, offset) => {
    if (roleIsNext) return readRole(bytes, offset);
    const token = readToken(bytes, offset);
    if (typeof token === "string") return token;
    const replacement = token.type === "-" ? editError(bytes.toString("latin1", offset, token.end)) : undefined;
    return { length: token.end - offset, replacement };
  };
}
