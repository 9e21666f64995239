/** firedrill's own use of a provided server, over the socket file in its private folder. */
import { connect } from "node:net";
import { join } from "node:path";
import { type Conversation, converse } from "../network/conversation.js";
import { withShortPath } from "../network/short-path.js";
import { CAPABILITY, COMMAND, INTEGER_BYTES, messageIn, packet, REPLY, readPacket } from "./packets.js";

export const SOCKET_FILE = "socket";

const CAPABILITIES =
  CAPABILITY.longPassword | CAPABILITY.protocol41 | CAPABILITY.secureConnection | CAPABILITY.pluginAuth;
const UTF8MB4 = 45;
const SEND_PASSWORD = 0x04;

function overSocketFile(folder: string, talk: (conversation: Conversation) => Promise<void>): Promise<void> {
  return withShortPath(folder, (path) => converse(connect(join(path, SOCKET_FILE)), talk));
}

async function readSuccess(conversation: Conversation): ReturnType<typeof readPacket> {
  const reply = await readPacket(conversation);
  if (reply.payload[0] === REPLY.error) throw new Error(messageIn(reply.payload));
  return reply;
}

async function logIn(conversation: Conversation, user: string, password: string): Promise<void> {
  await readSuccess(conversation);
  const settings = Buffer.alloc(32);
  settings.writeUInt32LE(CAPABILITIES);
  settings.writeUInt8(UTF8MB4, 8);
  // A server that has not cached the login cannot check a proof. Whatever it is sent, it asks for the password.
  const proof = Buffer.alloc(password ? 32 : 0, 1);
  conversation.send(packet(1, settings, `${user}\0`, [proof.length], proof, "caching_sha2_password\0"));
  for (;;) {
    const { sequence, payload } = await readSuccess(conversation);
    if (payload[0] === REPLY.ok) return;
    if (payload[0] === REPLY.switchPlugin) conversation.send(packet(sequence + 1, proof));
    else if (payload[1] === SEND_PASSWORD) conversation.send(packet(sequence + 1, `${password}\0`));
  }
}

/** Runs statements that give no rows. Root has no password, and can log in through the socket file alone. */
export function runAsRoot(folder: string, statements: string[]): Promise<void> {
  return overSocketFile(folder, async (conversation) => {
    await logIn(conversation, "root", "");
    for (const statement of statements) {
      conversation.send(packet(0, [COMMAND.query], statement));
      await readSuccess(conversation);
    }
  });
}

/** Runs a query of one column, none of whose values is null. */
export async function readAsRoot(folder: string, query: string): Promise<string[]> {
  const values: string[] = [];
  await overSocketFile(folder, async (conversation) => {
    await logIn(conversation, "root", "");
    conversation.send(packet(0, [COMMAND.query], query));
    // The count of columns, the column, and the end of those.
    for (let head = 0; head < 3; head++) await readSuccess(conversation);
    for (;;) {
      const { payload } = await readSuccess(conversation);
      if (payload[0] === REPLY.endOfRows) return;
      values.push(payload.toString("utf8", 1 + (INTEGER_BYTES[payload[0] ?? 0] ?? 0)));
    }
  });
  return values;
}

/** Oracle's server takes a first login only over TLS or the socket file. After this one, drivers need neither. */
export function cacheLogin(folder: string, user: string, password: string): Promise<void> {
  return overSocketFile(folder, (conversation) => logIn(conversation, user, password));
}
