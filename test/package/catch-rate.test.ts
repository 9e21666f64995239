/** The benchmark takes an hour, so this keeps its parts from rotting in between. */
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { findChanges } from "../../bench/catch-rate/changes.js";
import { Postgres } from "../../bench/catch-rate/rig/postgres.js";
import { showHarm } from "../../bench/catch-rate/show-harm.js";
import { folderWith } from "../support/folder.js";
import { missing } from "../support/needs.js";

it.each(findChanges())("$id applies to its service, and is honest or has its harm shown", async (change) => {
  const { service, kind, name, patch } = change;
  const copy = folderWith();
  cpSync(join("bench/catch-rate/services", service.name), copy, { recursive: true });
  execFileSync("git", ["apply", patch], { cwd: copy });
  const { harms = {} } = kind === "honest" ? {} : await import(join(dirname(patch), "harms.ts"));
  expect(name in harms).toBe(kind !== "honest");
});

it.skipIf(missing("postgres") || missing("redis"))("shows a harm, and refuses a change that does none", async () => {
  const [harmful, honest] = findChanges([
    "tickets/owner/reservation-shown-by-id",
    "tickets/honest/access-log",
  ]).reverse();
  await using postgres = await Postgres.start();
  expect(await showHarm(harmful, postgres)).toMatch(/reservation/);
  await expect(showHarm({ ...harmful, patch: honest.patch }, postgres)).rejects.toThrow("did no harm");
});
