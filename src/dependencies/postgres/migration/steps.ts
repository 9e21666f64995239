/** From the notes of the lock log to what each statement did. */

import type { BlockingLock, MigrationStep, NewColumn } from "../../../model/migration.js";
import { unique } from "../../../util/group.js";
import { withoutSchema } from "../../../util/sql/names.js";
import type { Column, LockNote } from "./lock-log.js";
import { StatementFinder } from "./statements.js";

/** Those that conflict with a write's `ROW EXCLUSIVE`, weakest first. */
const BLOCKING: [mode: string, lock: BlockingLock][] = [
  ["ShareLock", "SHARE"],
  ["ShareRowExclusiveLock", "SHARE ROW EXCLUSIVE"],
  ["ExclusiveLock", "EXCLUSIVE"],
  ["AccessExclusiveLock", "ACCESS EXCLUSIVE"],
];

const VERBS = ["INSERT", "UPDATE", "DELETE", "TRUNCATE"] as const;

const MANY_KEYS = /\bwhere\b.*([\w")]\s*[<>]|\b(between|select|any)\b)/is;

/** A table that existed. Its `files` are kept up to date. */
export interface Followed {
  name: string;
  files: string[];
}

export class StepReader {
  readonly steps: MigrationStep[] = [];
  readonly #finder = new StatementFinder();
  readonly #latest = new Map<string, LockNote>();

  /** `tables` are by OID. */
  constructor(private readonly tables: ReadonlyMap<string, Followed>) {}

  read(note: LockNote): void {
    const { transaction, moment, tag, rel, hasTimeout, looks } = note;
    const table = rel === null ? undefined : this.tables.get(rel)?.name;
    const sql = this.#finder.find(note, table && withoutSchema(table));
    const previous = this.#latest.get(transaction);
    this.#latest.set(transaction, note);
    if (!previous) return;

    const isOwn = moment === "after";
    const isDefinition = isOwn && rel === null;
    const verb = VERBS.find((each) => isOwn && each === tag);
    // A new table's foreign key is checked on no rows, whichever side the plan begins with.
    const spared = tag === "ALTER TABLE" ? (note.referenced ?? []) : [];
    // A unique index that serves a range, or the query before an UPDATE, is how a backfill goes through a table in batches.
    const isBatch = tag !== "INSERT" && (isOwn ? MANY_KEYS.test(sql ?? "") : tag === "UPDATE");
    const count = (oid: string, { looks: { [oid]: look } }: LockNote): number =>
      look ? look.scans + (isDefinition || (isBatch && oid === rel) ? look.keyScans : 0) : 0;
    const scanned = Object.keys(looks).filter(
      (oid) => verb !== "TRUNCATE" && !spared.includes(oid) && count(oid, note) > count(oid, previous),
    );
    if (!isOwn && scanned.length === 0) return;
    if (verb === "TRUNCATE") this.tables.get(rel ?? "")?.files.splice(0);
    this.steps.push({
      ...{ sql: isOwn ? sql : undefined, transaction, isDefinition, hasTimeout },
      ...(table && verb && { writes: { table, verb } }),
      // The statement that is about to run has taken its own lock already.
      locks: this.#locksIn(isOwn || moment === "commit" ? note : previous),
      scanned: this.#namesOf(scanned),
      ...this.#newFiles(note.files ?? {}, scanned),
      newColumns: (note.columns ?? []).flatMap((column) => this.#columnOf(column)),
    });
  }

  #namesOf(oids: string[]): string[] {
    return unique(oids.flatMap((oid) => this.tables.get(oid)?.name ?? []));
  }

  #locksIn({ looks }: LockNote): MigrationStep["locks"] {
    const held = BLOCKING.flatMap(([mode, lock]) =>
      this.#namesOf(Object.keys(looks).filter((oid) => looks[oid]?.modes?.includes(mode))).map((name) => [name, lock]),
    );
    return Object.fromEntries(held);
  }

  /** A table that was truncated has no known files, so its next ones tell nothing. An index that is built reads the table. */
  #newFiles(now: Record<string, string[]>, scanned: string[]): Pick<MigrationStep, "rewritten" | "indexed"> {
    const [rewritten, indexed]: [string[], string[]] = [[], []];
    for (const [oid, [rows, ...indexes]] of Object.entries(now)) {
      const known = this.tables.get(oid)?.files ?? [];
      if (known.length > 0 && rows !== known[0]) rewritten.push(oid);
      else if (scanned.includes(oid) && indexes.some((file) => file !== "0" && !known.includes(file)))
        indexed.push(oid);
      known.splice(0, known.length, rows ?? "", ...indexes);
    }
    return { rewritten: this.#namesOf(rewritten), indexed: this.#namesOf(indexed) };
  }

  #columnOf({ rel, isConstant, isComputed, ...column }: Column): NewColumn[] {
    const filling = isConstant ? "constant" : isComputed ? "own" : "none";
    return this.#namesOf([rel]).map((table) => ({ ...column, table, filling }));
  }
}
