/**
 * What a hot standby refuses, though a read-only session of a primary allows it. The server is made to fail on a name
 * that it does not know, so the transaction fails for real, and its error is then put into a standby's words.
 */
import { meaningOf, type Token } from "../../../../util/sql/tokens.js";
import { errorResponse } from "../../wire/messages.js";

/** Functions that need the primary's write-ahead log. */
const WAL_FUNCTIONS = [
  "pg_current_wal_lsn",
  "pg_current_wal_insert_lsn",
  "pg_current_wal_flush_lsn",
  "pg_switch_wal",
  "pg_create_restore_point",
  "pg_walfile_name",
];

/** What each function is refused as. */
export const REFUSED_CALLS = new Map<string, string>([
  ...WAL_FUNCTIONS.map((name): [string, string] => [name, "WAL"]),
  ["txid_current", "XID"],
  ["pg_current_xact_id", "XID"],
  ["pg_notify", "NOTIFY"],
]);

const REFUSED_COMMANDS = ["listen", "notify", "vacuum", "analyze", "analyse", "reindex", "cluster"];

/** Any other refusal is that of the command which it names. */
const ERRORS: Record<string, [code: string, text: string]> = {
  WAL: ["55000", "recovery is in progress"],
  XID: ["25006", "cannot execute pg_current_xact_id() during recovery"],
  WRITE: ["0A000", "cannot set transaction read-write mode during recovery"],
  SERIALIZABLE: ["0A000", "cannot use serializable mode in a hot standby"],
};

/** No setting has such a name, and the server's error repeats it, in any language. */
export function unknownName(refusal: string): string {
  return `_standby_refuses_${refusal}`;
}

/** Why a standby would refuse the statement, whatever the data. */
export function refusalOf(statement: Token[]): string | undefined {
  const command = statement[0]?.code ?? "";
  if (REFUSED_COMMANDS.includes(command)) return command.toUpperCase();
  if (!/^(lock|begin|start|set)$/.test(command)) return undefined;
  const words = statement.map(meaningOf).join(" ").toLowerCase();
  if (command === "lock") return / in (access share|row share|row exclusive) mode/.test(words) ? undefined : "LOCK";
  if (/^set (\w+ )?transaction_read_only (=|to) (off?|f|false|no?|0)$/.test(words)) return "WRITE";
  if (!/^(begin|start|set (\w+ )?transaction)\b/.test(words)) return undefined;
  if (words.includes("level serializable")) return "SERIALIZABLE";
  return words.includes("read write") ? "WRITE" : undefined;
}

/** The standby's error to send in its place, if the server's error is one that the fault provoked. */
export function standbyError(error: Buffer): Buffer | undefined {
  const [, refusal] = new RegExp(unknownName("([A-Z]+)")).exec(error.toString("latin1")) ?? [];
  if (!refusal) return undefined;
  const [code, text] = ERRORS[refusal] ?? ["25006", `cannot execute ${refusal} during recovery`];
  return errorResponse("ERROR", code, text);
}
