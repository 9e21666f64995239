import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf } from "../../../core/errors.js";
import type { RowEffect } from "../../../model/effect.js";
import type { Calls } from "../../calls/calls.js";
import { type Changes, type Mark, type State, UnreadableState } from "../../state.js";
import { WAS_RUNNING } from "../age.js";
import { BULK_TIMEOUT_MS, type OwnConnection } from "../own-connection.js";
import { tallyChanges } from "./changes.js";
import { committedBetween, createLog, DROP_LOG, LOG, UNWATCHED, type Unwatched, watch } from "./row-log.js";
import { Catalog } from "./tables.js";
import { Tally } from "./tally.js";
import { COUNTERS, undoing } from "./undo.js";

/** How long a table may be kept locked by the service, before it counts as one that cannot be watched. */
const LOCK_PATIENCE_MS = 3000;

/** The SQLSTATEs of a lock that was not granted in time, and of a table that has just been dropped. */
const PASSING_ERRORS = ["55P03", "42P01"];

/** A first look, in one statement and so at one moment. */
interface Look {
  snapshot: string;
  started: string;
  unwatched: Unwatched[] | null;
  /** The tables that have entries, by their OID, and the size of the largest entry. */
  oids: string[] | null;
  longest: number | null;
}

function lookSince(snapshot: string | undefined): string {
  const window = snapshot ? committedBetween(`'${snapshot}'`, "txid_current_snapshot()") : "false";
  return `
    SELECT txid_current_snapshot()::text AS snapshot, pg_postmaster_start_time()::text AS started, (${UNWATCHED}) AS unwatched,
      json_agg(DISTINCT rel) AS oids, max(octet_length(image)) AS longest FROM ${LOG} WHERE ${window}`;
}

/** The state of one database, read from its row log. Nothing is put into the database before the first mark. */
export class PostgresState implements State {
  readonly #catalog: Catalog;
  #database: Promise<string> | undefined;
  /** When the server that the log was made for started. */
  #started = "";
  /** When the service last called each database on this server. */
  readonly #lastCalled = new Map<string, number>();
  readonly #markedAt = new WeakMap<Mark, number>();

  constructor(
    private readonly dependency: string,
    private readonly connection: OwnConnection,
    calls: Calls,
    private readonly wasRunning: () => Promise<boolean>,
  ) {
    this.#catalog = new Catalog(connection.ask);
    calls.subscribe((event) => {
      const { database, user } = (event.kind === "call" && event.call.connection.startup) || {};
      if (user) this.#lastCalled.set(database || user, performance.now());
    });
  }

  mark(): Promise<Mark> {
    return this.#reading(async () => this.#markOf(await this.#look(undefined)));
  }

  changesSince(mark: Mark): Promise<Changes> {
    return this.#reading(async (database) => {
      const look = await this.#look(mark.moment);
      const since = this.#markedAt.get(mark) ?? 0;
      const [other] = [...this.#lastCalled].find(([name, time]) => name !== database && time >= since) ?? [];
      const unseen = other && `the service uses the database "${other}", and only "${database}" is read`;
      return { rows: await this.#rowsOf(look, mark.moment), until: this.#markOf(look), unseen };
    });
  }

  restore(mark: Mark): Promise<Mark> {
    const { ask } = this.connection;
    return this.#reading(async () => {
      const look = await this.#look(mark.moment);
      if (!look.oids) return this.#markOf(look);
      const window = committedBetween(`'${mark.moment}'`, `'${look.snapshot}'`);
      const [result] = await ask<{ isUndone: boolean }>(
        undoing(await this.#catalog.describe(look.oids), window),
        BULK_TIMEOUT_MS,
      );
      const ending = result?.isUndone ? "COMMIT" : "ROLLBACK";
      const [after] = await ask<{ snapshot: string }>(`${ending}; SELECT txid_current_snapshot()::text AS snapshot`);
      if (!result?.isUndone || !after) throw new UnreadableState("its rows could not be put back as they were");
      return this.#markOf(after);
    });
  }

  saveCounters(): Promise<() => Promise<void>> {
    const run = async (sql: string): Promise<string> =>
      (sql === "" ? [] : await this.connection.ask<{ sql: string | null }>(sql)).map((row) => row.sql ?? "").join("");
    return this.#reading(async () => {
      const rewind = await run(await run(COUNTERS));
      return () => this.#reading(async () => void (await run(rewind)));
    });
  }

  tables(): Promise<string[]> {
    return this.#reading(() => this.#catalog.names());
  }

  /** For a server whose data may outlast the run. */
  async removeLog(): Promise<void> {
    if (this.#database) await this.connection.ask(DROP_LOG).catch(() => {});
  }

  #markOf({ snapshot }: Pick<Look, "snapshot">): Mark {
    const mark = { moment: snapshot };
    this.#markedAt.set(mark, performance.now());
    return mark;
  }

  async #reading<T>(read: (database: string) => Promise<T>): Promise<T> {
    try {
      this.#database ??= this.#install().catch((error: unknown) => {
        this.#database = undefined;
        throw error;
      });
      return await read(await this.#database);
    } catch (error) {
      if (error instanceof UnreadableState) throw error;
      const isHeld = messageOf(error) === "Query read timeout";
      throw new UnreadableState(
        isHeld ? "it did not answer, as PGlite does not while a transaction is open" : messageOf(error),
      );
    }
  }

  /** Gives the database's name. All else waits for this, so nothing is done to a server that is somebody's. */
  async #install(): Promise<string> {
    // It is not told as a lasting trait of the store, which would let recorded effects pass unread and trials write there.
    if (await this.wasRunning()) throw new UnreadableState(WAS_RUNNING);
    const [server] = await this.connection.ask<{ database: string; started: string; may: boolean; version: number }>(`
      SELECT current_database() AS database, pg_postmaster_start_time()::text AS started,
        current_setting('is_superuser')::boolean AS may, current_setting('server_version_num')::integer AS version`);
    if (!server?.may) throw new UnreadableState("the login in its `url` is not a superuser's", true);
    if (server.version < 120_000) throw new UnreadableState("it is older than PostgreSQL 12", true);
    await this.connection.ask(createLog(server.started));
    this.#started = server.started;
    return server.database;
  }

  /** Watches each table that is not watched yet. If it is new since `snapshot`, all that it holds has been added. */
  async #look(snapshot: string | undefined): Promise<Look> {
    const deadline = performance.now() + LOCK_PATIENCE_MS;
    for (;;) {
      const [look] = await this.connection.ask<Look>(lookSince(snapshot));
      if (look?.started !== this.#started) {
        await this.#install();
        if (snapshot) throw new UnreadableState("the server was restarted");
        continue;
      }
      if (!look.unwatched) return look;
      const unwatched = look.unwatched;
      try {
        await this.connection.ask(
          unwatched.map((table) => watch(table, snapshot !== undefined)).join(""),
          BULK_TIMEOUT_MS,
        );
      } catch (error) {
        if (!PASSING_ERRORS.includes(codeOf(error) ?? "")) throw error;
        if (performance.now() > deadline) throw new UnreadableState(`a transaction keeps ${unwatched[0]?.name} locked`);
        await sleep(50);
      }
      const muted = snapshot && unwatched.find(({ wasWatched }) => wasWatched);
      if (muted) throw new UnreadableState(`the triggers of ${muted.name} were turned off`);
    }
  }

  async #rowsOf({ snapshot, oids, longest }: Look, since: string): Promise<RowEffect[]> {
    const entries = { window: committedBetween(`'${since}'`, `'${snapshot}'`), longest: longest ?? 1 };
    const rows: RowEffect[] = [];
    for (const changed of oids ? await this.#catalog.describe(oids) : []) {
      const tally = new Tally(this.dependency, changed.table);
      await tallyChanges(this.connection.ask, changed, entries, tally).catch((error: unknown) => {
        // The server's own message would quote the row.
        const isMisshapen = /^2[23]/.test(codeOf(error) ?? "");
        throw isMisshapen
          ? new UnreadableState(`the columns of ${changed.table.name} changed after rows had been written to it`)
          : error;
      });
      rows.push(...tally.effects());
    }
    return rows;
  }
}
