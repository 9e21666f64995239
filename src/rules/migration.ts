/** `migration-fails`, `migration-blocks` and `migration-drift`. */

import { posix } from "node:path";
import type { Span } from "../core/errors.js";
import type { Redactor } from "../core/redactor.js";
import type { SchemaPart } from "../model/migration.js";
import type { Block, Drift, Hazard, Refusal, UpgradeObservation } from "../model/upgrade.js";
import { partOf } from "../upgrade/drift.js";
import { groupBy, unique } from "../util/group.js";
import { plural, shorten } from "../util/text.js";
import { adviceOn } from "./migration-advice.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { stakeOfError } from "./stakes.js";

const SQL_LENGTH = 400;
const DRIFT_SHOWN = 20;

/** With no `at`, it is placed by its statement. */
type Complaint = Omit<Charge, "at" | "seen"> & { sql?: string; at?: Span };

function showSql(sql: string, redactor: Redactor): string {
  return shorten(redactor.text(sql).replace(/\s+/g, " ").trim(), SQL_LENGTH);
}

export function showRefusal({ dependency, call, code, message }: Refusal, redactor: Redactor): string[] {
  return [showSql(call, redactor), `${dependency}: ${message} (${code})`];
}

function failureOf({ failure, editedMigration }: UpgradeObservation, redactor: Redactor): Complaint[] {
  if (!failure) return [];
  const { message, log, refusal, isOnRows } = failure;
  const database = isOnRows ? "the rows that the base's drills leave" : "a database that the base has set up";
  return [
    {
      rule: "migration-fails",
      message: `The migration fails on ${database}: ${refusal ? `${refusal.message}.` : message}`,
      detail: [...(refusal ? [...showRefusal(refusal, redactor), message] : []), ...log.slice(-8)],
      next:
        editedMigration && !isOnRows
          ? `Leave ${editedMigration} as the base has it, since it has been applied, and make the change in a new migration.`
          : undefined,
      dependency: refusal?.dependency,
      atStake: [stakeOfError(refusal?.message ?? message)],
      sql: refusal?.call,
    },
  ];
}

const HAZARDS: Record<Hazard["kind"], { outcome: string; next: string }> = {
  null: {
    outcome: "is new, NOT NULL and never filled, so the migration fails on any row",
    next: "Give it a constant default. Or add it as nullable, fill it, and require it in a later merge.",
  },
  duplicate: {
    outcome: "is new and unique, and every row gets the same value, so the migration fails on any two rows",
    next: "Add it as nullable, give each row its own value, and then build the unique index concurrently.",
  },
  emptied: {
    outcome: "is emptied, so all that it holds is lost",
    next: "Keep the rows, or remove only those that are meant. If it holds nothing of worth, run `firedrill accept` on this report.",
  },
  loss: {
    outcome: "is dropped and made again, so all that it holds is lost",
    next: "Alter it in place, or copy its data into the new one before dropping it.",
  },
};

function hazardOf({ kind, dependency, table, column, sql }: Hazard, redactor: Redactor): Complaint {
  const place = column ? `${table}.${column}` : table;
  const { outcome, next } = HAZARDS[kind];
  const [message, detail] = [`${place} ${outcome}.`, sql ? [showSql(sql, redactor)] : []];
  return { rule: "migration-fails", message, detail, next, dependency, atStake: [`${dependency}.${place}`], sql };
}

/** One finding for a table, led by its gravest statement: mending only that one would leave the rest. */
function blockOf(all: [Block, ...Block[]], redactor: Redactor): Complaint {
  const gravest = all.find(({ work }) => work?.kind === "rewrites") ?? all[0];
  const { dependency, table, lock, work, sql, lockedBy } = gravest;
  const stopped = `${lock === "ACCESS EXCLUSIVE" ? "every read and write" : "every write"} of ${table}`;
  const message = work
    ? `The migration ${work.kind} ${work.table} under the lock ${lock}, which stops ${stopped} until that is done.`
    : `The migration takes the lock ${lock} with no lock_timeout. While it waits for a long query to end, it stops ${stopped}.`;
  const show = (block: Block): string => (block.sql ? showSql(block.sql, redactor) : "A query in the same transaction");
  const others = all.filter((block) => block.work && block.sql !== sql);
  const detail = unique([
    show(gravest),
    ...(lockedBy && work ? [`The lock is held since: ${showSql(lockedBy, redactor)}`] : []),
    ...others.map((block) => `It also ${block.work?.kind} it under ${block.lock}: ${show(block)}`),
  ]);
  const next = unique([gravest, ...others].map(adviceOn)).join(" ");
  return {
    rule: "migration-blocks",
    message,
    detail,
    next,
    mild: !work,
    dependency,
    atStake: [stakeOf(gravest)],
    sql: sql ?? lockedBy,
  };
}

function stakeOf({ dependency, table, work }: Block): string {
  return `${dependency}.${work?.table ?? table}`;
}

function unappliedOf({ unapplied: [file] }: UpgradeObservation): Complaint[] {
  if (!file) return [];
  const message = `${file} is new, and was never applied: the branch sends its databases the same statements as the base.`;
  const next =
    "If migrations run from a build, have `setup` make it first. If a tool keeps a list of them, add it to that.";
  return [{ rule: "migration-drift", message, next, atStake: [`${posix.dirname(file)} is not applied`], at: { file } }];
}

function driftOf(dependency: string, drift: Drift[], file: string | undefined, redactor: Redactor): Complaint {
  const names = drift.map(partOf).map(({ kind, name }) => `${kind} ${name}`);
  const line = (sign: string, part?: SchemaPart): string[] =>
    part ? [`${sign} ${showSql(`${part.kind} ${part.name} ${part.definition}`, redactor)}`] : [];
  const more = names.length > 1 ? ` and ${plural(names.length - 1, "more part")}` : "";
  return {
    rule: "migration-drift",
    message: `Migrating ${dependency} gives another schema (+) than a fresh setup (-), in ${names[0]}${more}.`,
    diff: drift.slice(0, DRIFT_SHOWN).flatMap(({ fresh, migrated }) => [...line("-", fresh), ...line("+", migrated)]),
    ...(file ? { at: { file } } : { next: "Have a migration make the same change to a database that exists already." }),
    dependency,
    atStake: names,
  };
}

export function migrations(evidence: Evidence): Charge[] {
  const { redactor } = evidence;
  return observed(evidence, "upgrade").flatMap((seen) => {
    // The scan that would find a null in a new column is that finding's doing.
    const blocks = seen.blocks.filter(
      ({ sql }) => !seen.hazards.some((hazard) => hazard.kind === "null" && hazard.sql === sql),
    );
    const complaints = [
      ...failureOf(seen, redactor),
      ...(seen.failure ? [] : seen.hazards).map((hazard) => hazardOf(hazard, redactor)),
      ...[...groupBy(blocks, (block) => `${!block.work} ${stakeOf(block)}`).values()].map((own) =>
        blockOf(own, redactor),
      ),
      ...unappliedOf(seen),
      ...[...groupBy(seen.drift, ({ dependency }) => dependency)].map(([name, drift]) =>
        driftOf(name, drift, seen.editedMigration, redactor),
      ),
    ];
    return complaints.map(({ sql = "", ...complaint }) => ({
      ...complaint,
      seen,
      at: complaint.at ?? ((Object.hasOwn(seen.places, sql) && seen.places[sql]) || seen.task.at),
    }));
  });
}

export function notesOnUpgrade(evidence: Evidence): { message: string; file: string }[] {
  return observed(evidence, "upgrade").flatMap(({ gaps, doubts, task }) =>
    [...gaps, ...doubts].map((message) => ({ message, file: task.at.file })),
  );
}
