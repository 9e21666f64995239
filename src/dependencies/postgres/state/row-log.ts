/**
 * The row log: a trigger on each table writes every version of a row that comes (+1) or goes (-1), in the transaction
 * that does it. So the log holds what was committed, and adding it up gives the change in whatever order it was
 * written.
 *
 * It lies in `information_schema` and its triggers are marked as internal, which is what `pg_dump`, ORMs and migration
 * tools leave out. Nothing in it depends on a table's columns, so it is in the way of no migration. A query on the
 * system catalogs can still see the triggers, and only a superuser may `DISABLE TRIGGER ALL`, as on any table with a
 * foreign key.
 */

export const LOG = "information_schema._pg_row_log";

const WRITER = `${LOG}_writer`;

const TRIGGERS = {
  _pg_row_log: "AFTER INSERT OR UPDATE OR DELETE ON TABLE_NAME FOR EACH ROW",
  _pg_row_log_truncate: "BEFORE TRUNCATE ON TABLE_NAME",
};

/** The user's event triggers must not hear of ours. A lock that we wait for holds up the service behind us. */
const BEGIN = "BEGIN; SET LOCAL session_replication_role = replica; SET LOCAL lock_timeout = '100ms';";

const DROP = `DROP FUNCTION IF EXISTS ${WRITER}() CASCADE; DROP TABLE IF EXISTS ${LOG};`;

/** How a row is written as text must not depend on who wrote it. */
export const TEXT_FORMAT = {
  datestyle: "ISO",
  intervalstyle: "postgres",
  timezone: "UTC",
  extra_float_digits: "3",
  bytea_output: "hex",
};

/**
 * A row's text, unlike its JSON, can be had without fail, so the trigger never breaks a write. It sleeps once the
 * server has restarted, in case a `start` command keeps its data and firedrill was killed before it could tidy up.
 */
export function createLog(serverStart: string): string {
  const settings = Object.entries(TEXT_FORMAT).map(([name, value]) => `SET ${name} = '${value}'`);
  return `${BEGIN} ${DROP}
    CREATE UNLOGGED TABLE ${LOG} (xid bigint, rel oid, sign integer, image text COLLATE "C");
    CREATE INDEX ON ${LOG} (xid);
    CREATE FUNCTION ${WRITER}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
    SET search_path = pg_catalog, pg_temp ${settings.join(" ")} AS $$
    BEGIN
      IF pg_postmaster_start_time() <> '${serverStart}' THEN RETURN NULL; END IF;
      IF TG_OP = 'TRUNCATE' THEN
        EXECUTE format('INSERT INTO ${LOG} SELECT txid_current(), $1, -1, ROW(t.*)::text FROM ONLY %s t', TG_RELID::regclass)
        USING TG_RELID;
      END IF;
      IF TG_OP IN ('UPDATE', 'DELETE') THEN INSERT INTO ${LOG} VALUES (txid_current(), TG_RELID, -1, OLD::text); END IF;
      IF TG_OP IN ('UPDATE', 'INSERT') THEN INSERT INTO ${LOG} VALUES (txid_current(), TG_RELID, 1, NEW::text); END IF;
      RETURN NULL;
    END $$;
    COMMIT`;
}

export const DROP_LOG = `${BEGIN} SET LOCAL lock_timeout = '2s'; ${DROP} COMMIT`;

/** A table whose changes do not reach the log. */
export interface Unwatched {
  oid: string;
  /** Qualified and quoted. */
  name: string;
  /** It has the triggers, and somebody turned them off. */
  wasWatched: boolean;
}

/** Gives a JSON list of `Unwatched`, or null. */
export const UNWATCHED = `
  SELECT json_agg(json_build_object(
    'oid', c.oid, 'name', format('%I.%I', nspname, relname), 'wasWatched', t.tgrelid IS NOT NULL))
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  LEFT JOIN (
    SELECT tgrelid, bool_and(tgenabled = 'A') AS is_on FROM pg_trigger WHERE tgfoid = '${WRITER}'::regproc GROUP BY 1
  ) t ON t.tgrelid = c.oid
  WHERE relkind = 'r' AND relpersistence <> 't' AND nspname NOT IN ('pg_catalog', 'information_schema')
    AND is_on IS NOT TRUE`;

/** One transaction for each table, so that no lock is held while another is waited for. */
export function watch({ oid, name, wasWatched }: Unwatched, logsItsRows: boolean): string {
  const triggers = Object.entries(TRIGGERS).flatMap(([trigger, when]) => [
    wasWatched
      ? ""
      : `CREATE TRIGGER ${trigger} ${when.replace("TABLE_NAME", () => name)} EXECUTE FUNCTION ${WRITER}();`,
    // A session that has set `session_replication_role` is logged too.
    `ALTER TABLE ONLY ${name} ENABLE ALWAYS TRIGGER ${trigger};`,
  ]);
  const rows = `INSERT INTO ${LOG} SELECT txid_current(), ${oid}, 1, ROW(t.*)::text FROM ONLY ${name} t;`;
  return `${BEGIN} ${triggers.join(" ")} ${logsItsRows && !wasWatched ? rows : ""}
    UPDATE pg_trigger SET tgisinternal = true WHERE tgrelid = ${oid} AND tgfoid = '${WRITER}'::regproc; COMMIT;`;
}

/** The condition for the entries that were committed between two snapshots, each of them given as SQL. */
export function committedBetween(since: string, until: string): string {
  return `xid >= txid_snapshot_xmin(${since}) AND xid < txid_snapshot_xmax(${until})
    AND NOT txid_visible_in_snapshot(xid, ${since}) AND txid_visible_in_snapshot(xid, ${until})`;
}
