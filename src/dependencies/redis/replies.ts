import { type Decoder, NOTHING } from "../../proxy/rewriter.js";
import { type MarkerKind, markerIn } from "./markers.js";
import { readToken } from "./resp.js";
import { editRole, type RoleCommand } from "./role.js";

/** What was done to a connection's requests that its replies have to match. */
export interface Pretence {
  awaitedRoles: RoleCommand[];
  scriptsWereRenamed: boolean;
}

const READONLY = "READONLY You can't write against a read only replica.";

const MARKER_REPLIES: Record<MarkerKind, Buffer> = {
  readonly: Buffer.from(`-${READONLY}\r\n`),
  failed: Buffer.from("-ERR internal server error\r\n"),
  abort: NOTHING,
};

/** How the server refuses a write in a script that was sent by a `_RO` command. */
const SCRIPT_WROTE =
  /^-ERR (?:Write commands are not allowed from read-only scripts\.|Can not execute a script with write flag using \*_ro command\.)/;

function editError(error: string, { scriptsWereRenamed }: Pretence): Buffer | undefined {
  const kind = markerIn(error);
  if (kind) return MARKER_REPLIES[kind];
  if (!scriptsWereRenamed || !SCRIPT_WROTE.test(error)) return undefined;
  return Buffer.from(error.replace(SCRIPT_WROTE, `-${READONLY}`), "latin1");
}

/** Decodes what the server sends, and turns its replies to markers into what they stand for. */
export function replyDecoder(pretence: Pretence): Decoder {
  return (bytes, offset) => {
    const token = readToken(bytes, offset);
    if (typeof token === "string") return token;
    const length = token.end - offset;
    if (token.type === "-")
      return { length, replacement: editError(bytes.toString("latin1", offset, token.end), pretence) };
    return (pretence.awaitedRoles.length > 0 && editRole(bytes, offset, token, pretence.awaitedRoles)) || { length };
  };
}
