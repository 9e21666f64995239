/** The `read-only` fault, as messages to the server. */
import { applyEdits, type Edit, meaningOf, splitStatements, type Token, tokenize } from "../sql/tokens.js";
import { CLIENT, closeStatement, int32, message, runAside } from "../wire/messages.js";
import type { Request } from "../wire/requests.js";

/** A setting of our own, by which a statement that was prepared during the fault can tell that it is over. */
const STANDBY = "standby.active";

const IN_RECOVERY = `(SELECT pg_is_in_recovery() OR coalesce(current_setting('${STANDBY}', true), '') = 'on' AS pg_is_in_recovery)`;

/** These are SET and not SELECT, so that `SET TRANSACTION ISOLATION LEVEL` may still follow. */
export function makeReadOnly(): Buffer {
  const settings = ["default_transaction_read_only", "transaction_read_only", STANDBY];
  return Buffer.concat(settings.map((name) => runAside(`SET ${name} = on`)));
}

/** The messages that end the fault for a session. One that is read-only by choice stays so. */
export function makeWritable(readOnlyByChoice: boolean): Buffer {
  const value = readOnlyByChoice ? "on" : "DEFAULT";
  return Buffer.concat([runAside(`SET default_transaction_read_only = ${value}`), runAside(`RESET ${STANDBY}`)]);
}

/** Whether the statement may make the session writable again. */
export function liftsReadOnly(sql: string): boolean {
  return /^\s*(reset|discard)\b|^\s*(begin|start|set)\b[\s\S]*(read\s+write|transaction_read_only)/i.test(sql);
}

/** Turns `READ WRITE` and `transaction_read_only = off` around. */
function readOnlyEdits(statement: Token[]): Edit[] {
  if (!/^(begin|start|set)$/.test(statement[0]?.code ?? "")) return [];
  return statement.flatMap((token, index) => {
    if (token.code === "write" && statement[index - 1]?.code === "read") return { ...token, text: "ONLY" };
    const setting = statement[index - 2];
    return setting && /transaction_read_only$/.test(meaningOf(setting)) ? { ...token, text: "on" } : [];
  });
}

/** Has `pg_is_in_recovery()` agree with the fault, wherever a query uses it as a value. */
function recoveryEdits(statement: Token[]): Edit[] {
  if (!/^(select|with)$/.test(statement[0]?.code ?? "")) return [];
  return statement.flatMap((token, index) => {
    const closing = statement[index + 2];
    if (token.code !== "pg_is_in_recovery" || closing?.code !== ")") return [];
    const first = statement[index - 1]?.code === "." ? index - 2 : index;
    if (/^(from|join)$/.test(statement[first - 1]?.code ?? "")) return [];
    return { start: statement[first]?.start ?? token.start, end: closing.end, text: IN_RECOVERY };
  });
}

function rewrite(sql: string, ...rules: ((statement: Token[]) => Edit[])[]): string | undefined {
  if (!/write|read_only|pg_is_in_recovery/i.test(sql)) return undefined;
  const edits = splitStatements(tokenize(sql)).flatMap((statement) => rules.flatMap((rule) => rule(statement)));
  return edits.length > 0 ? applyEdits(sql, edits) : undefined;
}

/** A simple query may lift the settings and write in one go, so its text has to change. */
export function keepReadOnly(sql: string): Buffer | undefined {
  const changed = rewrite(sql, readOnlyEdits, recoveryEdits);
  return changed === undefined ? undefined : message(CLIENT.query, changed);
}

/** The Parse for a statement that asks `pg_is_in_recovery()`. It stays right after the fault. */
export function asStandby({ name, statement }: Request): Buffer | undefined {
  const changed = statement && rewrite(statement.sql, recoveryEdits);
  if (!statement || changed === undefined) return undefined;
  const count = int32(statement.types.length).subarray(2);
  return message(CLIENT.parse, name, changed, count, ...statement.types.map((type) => int32(type | 0)));
}

/** The same for one that was prepared before the fault. */
export function reprepare(request: Request): Buffer | undefined {
  const parse = asStandby(request);
  return parse && Buffer.concat([closeStatement(request.name), parse]);
}
