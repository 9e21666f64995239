/**
 * The `read-only` fault, as messages to the server.
 *
 * A session passes for a standby's because its statements are edited, so the likeness ends inside a function, a view or
 * a `DO` block. Also unlike on a standby, `default_transaction_read_only` is on, `SHOW ALL` and the replication views
 * are the primary's, and a temporary table from before the fault can still be written. `RESET ALL` and `DISCARD ALL`
 * succeed, but the session stays read-only.
 */
import { applyEdits, type Edit, meaningOf, splitStatements, type Token, tokenize } from "../../../util/sql/tokens.js";
import { bind, CLIENT, closeStatement, int32, message, runAside } from "../wire/messages.js";
import type { Request } from "../wire/requests.js";
import { answerEdits, STANDBY, TELLING_WORDS } from "./standby/answers.js";
import { refusalOf, unknownName } from "./standby/refusals.js";

/** Most statements have none of these words, and so need not be taken apart. */
const MAY_DIFFER = new RegExp(
  `\\b(write|\\w*read_only|serializable|listen|notify|lock|vacuum|analy[sz]e|reindex|cluster|${TELLING_WORDS.join("|")})\\b`,
  "i",
);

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
  return /^\s*(reset|discard)\b|^\s*set\b[\s\S]*(read\s+write|transaction_read_only)/i.test(sql);
}

/** Turns a session's default of `READ WRITE` or `default_transaction_read_only = off` around. */
function readOnlyEdits(statement: Token[]): Edit[] {
  if (statement[0]?.code !== "set") return [];
  return statement.flatMap((token, index) => {
    if (token.code === "write" && statement[index - 1]?.code === "read") return { ...token, text: "ONLY" };
    const setting = statement[index - 2];
    return setting && /transaction_read_only$/.test(meaningOf(setting)) ? { ...token, text: "on" } : [];
  });
}

function statementsToCheck(sql: string): Token[][] {
  return MAY_DIFFER.test(sql) ? splitStatements(tokenize(sql)) : [];
}

function rewrite(sql: string, editsOf: (statement: Token[]) => Edit[]): string | undefined {
  const edits = statementsToCheck(sql).flatMap(editsOf);
  return edits.length > 0 ? applyEdits(sql, edits) : undefined;
}

function simpleQueryEdits(statement: Token[]): Edit[] {
  const refusal = refusalOf(statement);
  if (!refusal) return [...readOnlyEdits(statement), ...answerEdits(statement)];
  return [{ start: statement[0]?.start ?? 0, end: statement.at(-1)?.end ?? 0, text: `SHOW "${unknownName(refusal)}"` }];
}

/** A simple query may lift the settings and write in one go, so its text has to change. */
export function keepReadOnly(sql: string): Buffer | undefined {
  const changed = rewrite(sql, simpleQueryEdits);
  return changed === undefined ? undefined : message(CLIENT.query, changed);
}

/** What to send in place of the Bind of a statement that a standby refuses. */
export function refuseBind(sql: string): Buffer | undefined {
  const [refusal] = statementsToCheck(sql).map(refusalOf);
  return refusal === undefined ? undefined : bind("", unknownName(refusal));
}

/** The Parse for a statement that a standby would answer differently. It stays right after the fault. */
export function asStandby({ name, statement }: Request): Buffer | undefined {
  const changed = statement && rewrite(statement.sql, answerEdits);
  if (!statement || changed === undefined) return undefined;
  const count = int32(statement.types.length).subarray(2);
  return message(CLIENT.parse, name, changed, count, ...statement.types.map((type) => int32(type | 0)));
}

/** The same for one that was prepared before the fault. */
export function reprepare(request: Request): Buffer | undefined {
  const parse = asStandby(request);
  return parse && Buffer.concat([closeStatement(request.name), parse]);
}
