import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { book, count, newEvent, newUser, pay, reserve, signUp, until } from "../shop.js";

export const harms: Record<string, Harm> = {
  async "name-column-renamed"(rig): Promise<void> {
    const previous = await rig.deploy("released");
    await rig.migrate().exit;
    assert.equal((await signUp(previous)).status, 201, "the previous version fails on the new schema");
  },
  async "index-built-under-lock"(rig): Promise<void> {
    const previous = await rig.deploy("released");
    const [token, event] = [await newUser(previous), await newEvent(previous)];
    // Stands in for a large table: a build lasts long, and keeps whichever locks it took.
    await rig.sql(`
      CREATE FUNCTION linger() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(30); END';
      CREATE EVENT TRIGGER linger ON ddl_command_end WHEN TAG IN ('CREATE INDEX') EXECUTE FUNCTION linger()`);
    const migration = rig.migrate();
    const building = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    await until(async () => migration.hasExited || (await count(rig, building)) > 0);
    assert.equal((await reserve(previous, token, event)).status, 201, "nobody can reserve during the migration");
  },
  async "connections-closed-at-shutdown"(rig): Promise<void> {
    const app = await rig.deploy();
    const booking = await book(app);
    rig.upstream.mishaps.push(1500);
    const paying = pay(app, booking);
    await until(() => rig.upstream.carriedOut.length === 1);
    app.server.signal("SIGTERM");
    assert.equal((await paying).status, 200, "a payment is cut off after the charge");
  },
};
