import type { MigrationStep } from "../../../src/model/migration.js";
import type { Refusal, Trouble } from "../../../src/model/upgrade.js";
import { STEP_AT } from "../../rules/support.js";

/** With no text, it stands for the queries between two statements. */
export function statement(sql: string | undefined, more: Partial<MigrationStep> = {}): MigrationStep {
  const isDefinition = /^(ALTER|CREATE|DROP)/.test(sql ?? "");
  const nothing = { locks: {}, scanned: [], rewritten: [], indexed: [], newColumns: [] };
  return { sql, transaction: "1", isDefinition, hasTimeout: false, ...nothing, ...more };
}

export function refusal(message = "no such column", more: Partial<Refusal> = {}): Refusal {
  return { dependency: "db", call: "SELECT name FROM users", code: "42703", message, time: 0, ...more };
}

export function trouble(more: Partial<Trouble> = {}): Trouble {
  return { place: "a 0", at: STEP_AT, differences: [], effects: [], scans: [], refusals: [], log: [], ...more };
}
