/** The replies that tell a server's role, as a replica in good standing gives them. */
import type { Piece } from "../../proxy/rewriter.js";
import { encodeString, endOfValue, type Token } from "./resp.js";

/** The commands that tell the role. */
export type RoleCommand = "role" | "hello" | "info";

const PRIMARY = { host: "127.0.0.1", port: 6379 };
const HELLO_PARTS = 14;
const LONGEST_INFO = 512 * 1024;

const REPLICATION = [
  "role:slave",
  `master_host:${PRIMARY.host}`,
  `master_port:${PRIMARY.port}`,
  "master_link_status:up",
  "slave_read_only:1",
];

const AS_REPLICA: Record<RoleCommand, (reply: string) => string> = {
  role: () =>
    `*5\r\n${encodeString("slave")}${encodeString(PRIMARY.host)}:${PRIMARY.port}\r\n${encodeString("connected")}:0\r\n`,
  hello: (reply) => reply.replace(`role\r\n${encodeString("master")}`, `role\r\n${encodeString("replica")}`),
  info(reply) {
    const info = reply.slice(reply.indexOf("\n") + 1, -2).replace("\nrole:master\r", `\n${REPLICATION.join("\r\n")}\r`);
    return `${reply[0]}${info.length}\r\n${info}\r\n`;
  },
};

/** Whether the command's reply says if the server is a primary or a replica. */
export function tellsRole(name: string): name is RoleCommand {
  return Object.hasOwn(AS_REPLICA, name);
}

/** The command whose reply could begin with this token, and the bytes that would have to follow. */
function candidate({ type, parts, lineEnd, end }: Token): [RoleCommand, opening: string] | undefined {
  if (type === "*" && parts === 3) return ["role", `${encodeString("master")}:`];
  if (parts >= HELLO_PARTS) return ["hello", encodeString("server")];
  if (end === lineEnd || end - lineEnd > LONGEST_INFO) return undefined;
  return ["info", type === "=" ? "txt:# " : "# "];
}

/**
 * Replies cannot be matched to commands by counting, because of pushes and transactions. So such a reply is known by
 * how it opens, and is looked for only while one of the `awaited` commands has not had its own.
 */
export function editRole(
  bytes: Buffer,
  offset: number,
  token: Token,
  awaited: RoleCommand[],
): Piece | "more" | undefined {
  const [command, opening = ""] = candidate(token) ?? [];
  if (!command || !awaited.includes(command)) return undefined;
  if (!opening.startsWith(bytes.toString("latin1", token.lineEnd, token.lineEnd + opening.length))) return undefined;
  const end = endOfValue(bytes, offset);
  if (typeof end === "string") return end === "more" ? end : undefined;
  awaited.splice(awaited.indexOf(command), 1);
  const reply = AS_REPLICA[command](bytes.toString("latin1", offset, end));
  return { length: end - offset, replacement: Buffer.from(reply, "latin1") };
}
