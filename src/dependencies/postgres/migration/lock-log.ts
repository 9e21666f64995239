/**
 * The lock log. Before and after each statement that defines something or writes rows, and before the commit, the
 * migration's own backend notes its locks, its count of scans and the files of each table. A scan of no rows counts as
 * one, so what two notes differ by is the same on five rows as on a billion.
 *
 * It lies in `information_schema` and its triggers are marked as internal, which is what migration tools leave out.
 */
import { isUsersOwn, isUsersSchema, qualified } from "./catalog.js";

export const LOG = "information_schema._pg_lock_log";

/** The tables that existed. */
export const OLD = `${LOG}_tables`;

/** A migration may write row by row. Past this many notes on one table, a transaction's scans show at its commit. */
const NOTES_PER_TABLE = 40;

/** One table at one moment. It is left out of a note while it is neither locked nor scanned. */
export interface Look {
  /** `AccessExclusiveLock`. */
  modes: string[] | null;
  /** Of the table itself, and of its indexes that are not unique. */
  scans: number;
  keyScans: number;
}

export interface LockNote {
  transaction: string;
  moment: "before" | "after" | "commit";
  /** `ALTER TABLE`, `UPDATE`. */
  tag: string;
  /** The OID of the table whose rows are written. Unset for a definition. */
  rel: string | null;
  /** Tells one query from the next. Its text is only in its first note. */
  sent: string;
  query: string | null;
  /** The statement, if a function or a `DO` block ran it. */
  nested: string | null;
  hasTimeout: boolean;
  /** By OID. */
  looks: Record<string, Look>;
  /** After a definition, for each locked table: the file of its rows, and then those of its indexes. */
  files: Record<string, string[]> | null;
  /** After a definition: the tables that those which it alters point to, and their new columns. */
  referenced: string[] | null;
  columns: Column[] | null;
}

export interface Column {
  rel: string;
  name: string;
  isRequired: boolean;
  isConstant: boolean;
  isComputed: boolean;
  isUnique: boolean;
  isReplacement: boolean;
}

/** The files of the table with this OID, as `LockNote.files` has them. A table that is gone has none. */
function filesOf(oid: string): string {
  return `ARRAY(SELECT relfilenode::text FROM pg_class WHERE oid = ${oid})
    || ARRAY(SELECT relfilenode::text FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = ${oid})`;
}

const DEFINER = "LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp";

const scansOfIndexes = (which: string): string =>
  `(SELECT coalesce(sum(pg_stat_get_xact_numscans(indexrelid)), 0) FROM pg_index WHERE indrelid = rel AND ${which})`;

const LOOK = `
  CREATE FUNCTION ${LOG}_look() RETURNS jsonb ${DEFINER} AS $$ BEGIN RETURN (
    SELECT coalesce(jsonb_object_agg(rel, jsonb_build_object('modes', modes, 'scans', scans, 'keyScans', key_scans)), '{}')
    FROM (
      SELECT rel, modes, pg_stat_get_xact_numscans(rel) + ${scansOfIndexes("NOT indisunique")} AS scans,
        ${scansOfIndexes("indisunique")} AS key_scans
      FROM ${OLD} LEFT JOIN (
        SELECT relation, array_agg(mode) AS modes FROM pg_locks WHERE pid = pg_backend_pid() GROUP BY 1
      ) own ON relation = rel
      WHERE EXISTS (SELECT FROM pg_class WHERE oid = rel)
    ) each WHERE modes IS NOT NULL OR scans + key_scans > 0
  ); END $$`;

const WRITE = String.raw`
  CREATE FUNCTION ${LOG}_write(moment text, tag text, rel oid, looks jsonb, more jsonb DEFAULT '{}') RETURNS void ${DEFINER} AS $$
  DECLARE
    sent text := pg_backend_pid() || ' ' || extract(epoch FROM statement_timestamp());
    -- A sequence would change what lastval() gives the migration.
    nth integer := coalesce(nullif(current_setting('lock_log.nth', true), ''), '0')::integer + 1;
    stack text;
  BEGIN
    GET DIAGNOSTICS stack = PG_CONTEXT;
    INSERT INTO ${LOG} VALUES (clock_timestamp(), nth, more || jsonb_build_object(
      'transaction', txid_current()::text, 'moment', moment, 'tag', tag, 'rel', rel, 'looks', looks, 'sent', sent,
      'query', CASE WHEN sent IS DISTINCT FROM current_setting('lock_log.sent', true) THEN current_query() END,
      'nested', substring(stack FROM '(?s)SQL statement "((?!SELECT ${LOG})(?:(?!"\n[PS]).)*)"\nPL/pgSQL'),
      'hasTimeout', current_setting('lock_timeout') <> '0' OR current_setting('statement_timeout') <> '0'));
    PERFORM set_config('lock_log.sent', sent, true), set_config('lock_log.nth', nth::text, true);
  END $$`;

const TARGETS = "SELECT objid FROM pg_event_trigger_ddl_commands() WHERE classid = 'pg_class'::regclass";

const AFTER_DEFINITION = `jsonb_build_object(
  'files', (SELECT jsonb_object_agg(key, ${filesOf("key::oid")}) FROM jsonb_each(looks) WHERE value->>'modes' IS NOT NULL),
  'referenced', ARRAY(
    SELECT confrelid FROM pg_constraint WHERE contype = 'f' AND conrelid IN (${TARGETS}) AND confrelid NOT IN (${TARGETS})),
  'columns', ARRAY(
    SELECT jsonb_build_object('rel', rel, 'name', attname, 'isRequired', attnotnull, 'isConstant', atthasmissing,
      'isComputed', atthasdef OR attidentity <> '',
      'isUnique', EXISTS (
        SELECT FROM pg_index WHERE indrelid = rel AND indisunique AND indnkeyatts = 1 AND indkey[0] = attnum AND indpred IS NULL),
      'isReplacement', attgenerated = '' AND EXISTS (
        SELECT FROM pg_attribute WHERE attrelid = rel AND attisdropped AND attnum = (columns->>a.attname)::int))
    FROM ${OLD} JOIN pg_attribute a ON attrelid = rel
    WHERE attnum > width AND NOT attisdropped AND (rel IN (${TARGETS}) OR looks->rel::text->>'modes' IS NOT NULL)))`;

/** `DROP INDEX CONCURRENTLY` refuses a transaction that has written, so the first look waits in a setting. */
const ON_DEFINITION = `
  CREATE FUNCTION ${LOG}_definition() RETURNS event_trigger ${DEFINER} AS $$
  DECLARE looks jsonb := ${LOG}_look();
  BEGIN
    IF TG_EVENT = 'ddl_command_start' THEN
      PERFORM set_config('lock_log.before', looks::text, false);
    ELSE
      PERFORM ${LOG}_write('before', TG_TAG, NULL, current_setting('lock_log.before')::jsonb);
      PERFORM ${LOG}_write('after', TG_TAG, NULL, looks, ${AFTER_DEFINITION});
    END IF;
  END $$`;

const ON_ROWS = `
  CREATE FUNCTION ${LOG}_rows() RETURNS trigger ${DEFINER} AS $$
  DECLARE
    counter text := 'lock_log.' || TG_OP || TG_RELID;
    notes integer := coalesce(nullif(current_setting(counter, true), ''), '0');
  BEGIN
    IF notes >= ${NOTES_PER_TABLE} THEN RETURN NULL; END IF;
    PERFORM set_config(counter, (notes + 1)::text, true);
    PERFORM ${LOG}_write(lower(TG_WHEN), TG_OP, TG_RELID, ${LOG}_look());
    RETURN NULL;
  END $$`;

const ON_COMMIT = `
  CREATE FUNCTION ${LOG}_commit() RETURNS trigger ${DEFINER} AS $$ BEGIN
    IF NEW.note->>'moment' = 'after' AND NEW.nth::text = current_setting('lock_log.nth', true) THEN
      PERFORM ${LOG}_write('commit', '', NULL, ${LOG}_look());
    END IF;
    RETURN NULL;
  END $$`;

/** The statistics are reset, since the planner scans a table that it knows to be tiny even to find one key. */
const OLD_TABLES = `
  CREATE TABLE ${OLD} AS
  SELECT c.oid AS rel, c.oid::regclass::text AS own_name, relkind, relnatts AS width, 0 AS rows, true AS is_empty,
    ${filesOf("c.oid")} AS files,
    (SELECT ${qualified("relnamespace", "relname")} FROM pg_class WHERE oid = coalesce(pg_partition_root(c.oid), c.oid)) AS name,
    (SELECT jsonb_object_agg(attname, attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) AS columns,
    ARRAY(SELECT (oid, relfilenode)::text FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = c.oid) AS indexes
  FROM pg_class c WHERE relkind IN ('r', 'p', 'm') AND ${isUsersSchema("relnamespace")} AND ${isUsersOwn("pg_class", "c.oid")};
  UPDATE pg_class SET relpages = 0, reltuples = -1 WHERE oid IN (SELECT rel FROM ${OLD});
  DO $$ DECLARE old record; moment text; BEGIN
    FOR old IN SELECT * FROM ${OLD} WHERE relkind <> 'm' LOOP
      EXECUTE format('UPDATE ${OLD} SET rows = (SELECT count(*) FROM (SELECT FROM ONLY %s LIMIT 2) t) WHERE rel = $1', old.own_name)
      USING old.rel;
      FOREACH moment IN ARRAY ARRAY['before', 'after'] LOOP
        EXECUTE format('CREATE TRIGGER _pg_lock_log_%1$s %1$s INSERT OR UPDATE OR DELETE OR TRUNCATE ON %2$s EXECUTE FUNCTION ${LOG}_rows();
          ALTER TABLE ONLY %2$s ENABLE ALWAYS TRIGGER _pg_lock_log_%1$s', moment, old.own_name);
      END LOOP;
    END LOOP;
  END $$;
  UPDATE pg_trigger SET tgisinternal = true WHERE tgfoid = '${LOG}_rows'::regproc`;

/** Sets `is_empty`. A table goes by its OID, since it may have another name by now. */
export const COUNT_AGAIN = `
  DO $$ DECLARE old record; BEGIN
    FOR old IN SELECT rel FROM ${OLD} o JOIN pg_class c ON c.oid = rel WHERE o.relkind = 'r' LOOP
      EXECUTE format('UPDATE ${OLD} SET is_empty = NOT EXISTS (SELECT FROM ONLY %s) WHERE rel = $1', old.rel::regclass) USING old.rel;
    END LOOP;
  END $$`;

export const DROP_LOG = `
  BEGIN; SET LOCAL session_replication_role = replica; SET LOCAL lock_timeout = '2s';
  DROP FUNCTION IF EXISTS ${LOG}_definition, ${LOG}_rows, ${LOG}_commit, ${LOG}_write, ${LOG}_look CASCADE;
  DROP TABLE IF EXISTS ${LOG}, ${OLD}; COMMIT`;

/** The user's own event triggers must not hear of it. */
export const CREATE_LOG = `${DROP_LOG};
  BEGIN; SET LOCAL session_replication_role = replica; SET LOCAL search_path = pg_catalog;
  CREATE TABLE ${LOG} (at timestamptz, nth integer, note jsonb);
  ${[LOOK, WRITE, ON_DEFINITION, ON_ROWS, ON_COMMIT, OLD_TABLES].join(";")};
  CREATE CONSTRAINT TRIGGER _pg_lock_log AFTER INSERT ON ${LOG} INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION ${LOG}_commit();
  ALTER TABLE ${LOG} ENABLE ALWAYS TRIGGER _pg_lock_log;
  CREATE EVENT TRIGGER _pg_lock_log_start ON ddl_command_start EXECUTE FUNCTION ${LOG}_definition();
  CREATE EVENT TRIGGER _pg_lock_log_end ON ddl_command_end EXECUTE FUNCTION ${LOG}_definition();
  ALTER EVENT TRIGGER _pg_lock_log_start ENABLE ALWAYS; ALTER EVENT TRIGGER _pg_lock_log_end ENABLE ALWAYS;
  COMMIT`;
