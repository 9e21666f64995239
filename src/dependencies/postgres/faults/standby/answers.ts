/**
 * Has a query answer as it would on a hot standby. Each edit asks at run time whether the fault is on, so a statement
 * that was prepared with it is right afterwards too, and a branch that is not taken raises no error.
 */
import { type Edit, meaningOf, type Token } from "../../../../util/sql/tokens.js";
import { REFUSED_CALLS, unknownName } from "./refusals.js";
import { closingOf, isAliased, isTable, startOfBuiltIn } from "./syntax.js";

/** A setting of our own, which is on while the fault is. */
export const STANDBY = "standby.active";

const ACTIVE = `current_setting('${STANDBY}', true) = 'on' AND NOT pg_is_in_recovery()`;

/** What each function gives on a standby that has caught up. */
const VALUES = new Map([
  ["pg_is_in_recovery", "true"],
  ["pg_last_wal_receive_lsn", "pg_current_wal_lsn()"],
  ["pg_last_wal_replay_lsn", "pg_current_wal_lsn()"],
  ["pg_last_xact_replay_timestamp", "now()"],
  ["pg_is_wal_replay_paused", "false"],
  ["pg_get_wal_replay_pause_state", "'not paused'"],
]);

/** No session can change this setting. */
const HOT_STANDBY = "in_hot_standby";

const whenHotStandby = (name: string): string => `WHEN ${ACTIVE} AND lower(${name}) = '${HOT_STANDBY}' THEN 'on'`;

const SETTINGS_VIEW = `(SELECT name, CASE ${whenHotStandby("name")} ELSE setting END AS setting, unit, category, short_desc, extra_desc, context, vartype, source, min_val, max_val, enumvals, boot_val, reset_val, sourcefile, sourceline, pending_restart FROM pg_catalog.pg_settings)`;

const SHOW_HOT_STANDBY = `SELECT CASE WHEN ${ACTIVE} THEN 'on' ELSE current_setting('${HOT_STANDBY}') END AS ${HOT_STANDBY}`;

/** A text without one of these needs no edit. */
export const TELLING_WORDS = [...VALUES.keys(), ...REFUSED_CALLS.keys(), HOT_STANDBY, "current_setting", "pg_settings"];

/** The branch that a standby takes in place of the call, if it differs. */
function standbyBranch(name: string, argument: Token | undefined): string | undefined {
  if (VALUES.has(name)) return `WHEN ${ACTIVE} THEN ${VALUES.get(name)}`;
  const refusal = REFUSED_CALLS.get(name);
  if (refusal) {
    return `WHEN current_setting(CASE WHEN ${ACTIVE} THEN '${unknownName(refusal)}' END) IS NOT NULL THEN NULL`;
  }
  if (name !== "current_setting" || !argument) return undefined;
  const mayAsk = argument.kind === "parameter" || meaningOf(argument).toLowerCase() === HOT_STANDBY;
  return mayAsk ? whenHotStandby(argument.text) : undefined;
}

const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });

/** The call stays as the ELSE of a CASE, from which the column takes its name and its type. */
function callEdits(statement: Token[], index: number, name: string): Edit[] {
  const branch = statement[index + 1]?.code === "(" && standbyBranch(name, statement[index + 2]);
  if (!branch) return [];
  const [first, last] = [startOfBuiltIn(statement, index), closingOf(statement, index + 1)];
  const [start, end] = [statement[first]?.start, statement[last]?.end];
  if (start === undefined || end === undefined) return [];
  if (!isTable(statement, first)) return [insert(start, ` CASE ${branch} ELSE `), insert(end, " END ")];
  // FROM takes a function, and no other expression.
  const alias = isAliased(statement, last) ? "" : `AS ${name} `;
  return [insert(start, ` COALESCE(CASE ${branch} ELSE `), insert(end, ` END) ${alias}`)];
}

function settingsViewEdits(statement: Token[]): Edit[] {
  const uses = statement.flatMap((token, index) => (meaningOf(token) === "pg_settings" ? { token, index } : []));
  // A column that is named with its schema would not be found in a subquery.
  if (uses.some(({ index }) => statement[index - 1]?.code === "." && statement[index + 1]?.code === ".")) return [];
  return uses.flatMap(({ token, index }) => {
    const first = startOfBuiltIn(statement, index);
    const start = statement[first]?.start;
    if (start === undefined || statement[index + 1]?.code === "." || !isTable(statement, first)) return [];
    return { start, end: token.end, text: `${SETTINGS_VIEW}${isAliased(statement, index) ? "" : " AS pg_settings"}` };
  });
}

/** The edits for one statement, in order. */
export function answerEdits(statement: Token[]): Edit[] {
  const [command, subject] = statement;
  if (command?.code === "show" && subject && meaningOf(subject).toLowerCase() === HOT_STANDBY) {
    return [{ start: command.start, end: subject.end, text: SHOW_HOT_STANDBY }];
  }
  if (!/^(select|with|values|prepare|declare|\()$/.test(command?.code ?? "")) return [];
  const calls = statement.flatMap((token, index) =>
    token.kind === "string" ? [] : callEdits(statement, index, meaningOf(token)),
  );
  return [...calls, ...settingsViewEdits(statement)].sort((a, b) => a.start - b.start);
}
