import { setFlagsFromString } from "node:v8";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import pg from "pg";
import postgres from "postgres";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { postgresCheck } from "../../src/health/index.js";
import { missing } from "../support/needs.js";
import { databaseSuite, onlyOnce } from "./support/database-suite.js";
import { eventually, fail, movableClock, PASS, prober } from "./support/probing.js";
import { freePort, type Server, startPostgres } from "./support/servers.js";

const states = {
  readOnly: ["ALTER ROLE app SET default_transaction_read_only = on", "ALTER ROLE app RESET ALL"],
  full: ["ALTER ROLE app CONNECTION LIMIT 0", "ALTER ROLE app CONNECTION LIMIT -1"],
};

const withPg = {
  ...states,
  openWhileHung: 0,
  skipsStale: true,
  connect: (url) => new pg.Client(url),
  open(url) {
    const pool = new pg.Pool({ connectionString: url, max: 3 }).on("error", () => {});
    return {
      pool,
      check: (options) => postgresCheck({ pool, connect: () => new pg.Client(url), ...options }),
      use: () => pool.query("SELECT 1"),
      close: onlyOnce(() => pool.end()),
    };
  },
};

const withPostgresJs = {
  ...states,
  openWhileHung: 1,
  reasons: { full: "timeout" },
  connect: (url) => postgres(url),
  open(url) {
    const sql = postgres(url, { transform: postgres.camel });
    return {
      check: (options) => postgresCheck({ pool: sql, connect: () => postgres(url), ...options }),
      use: () => sql`SELECT 1`.execute(),
      close: () => sql.end({ timeout: 0 }),
    };
  },
};

describe.skipIf(missing("postgres"))("postgresCheck", () => {
  let server: Server;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.stop());

  it.each([withPg, withPostgresJs])("fails on a standby until it is promoted (driver %#)", async (driver) => {
    const standby = await startPostgres({ standby: true });
    const app = driver.open(standby.url(standby.port));
    onTestFinished(() => app.close().finally(standby.stop));
    const probe = prober(app.check({}));
    expect(await probe()).toEqual(fail("read-only"));
    await standby.admin("SELECT pg_promote()");
    await eventually(probe).toEqual(PASS);
  });

  describe("postgres.js", () => {
    databaseSuite(() => server, withPostgresJs);
  });

  describe("pg", () => {
    const setUp = databaseSuite(() => server, withPg);

    it("fails on an exhausted pool, keeps its queue short, and gives back what comes late", async () => {
      const { app, probe, nextProbe } = await setUp({ timeout: 200, connect: false });
      const held = await Promise.all([app.pool.connect(), app.pool.connect(), app.pool.connect()]);
      for (let i = 0; i < 6; i++) expect(await probe()).toEqual(fail("timeout"));
      expect(app.pool.waitingCount).toBeLessThanOrEqual(3);
      for (const client of held) client.release();
      await eventually(() => app.pool.idleCount).toBe(3);
      await eventually(nextProbe).toEqual(PASS);
    });

    it("fails on a pooled session that is read-only while new ones are not, and replaces it", async () => {
      const { app, probe } = await setUp();
      await app.pool.query("SET default_transaction_read_only = on");
      expect(await probe()).toEqual(fail("read-only"));
      expect(await probe()).toEqual(PASS);
    });

    it("does not take a pooled connection for a new one, nor keep it", async () => {
      const { app, probe } = await setUp({ connect: () => app.pool.connect() });
      expect(await probe()).toEqual(fail("error"));
      expect([app.pool.totalCount, app.pool.idleCount]).toEqual([1, 1]);
    });

    it("takes a new client that is connected already, and closes it", async () => {
      const client = new pg.Client(server.url(server.port));
      const { probe } = await setUp({ connect: () => client.connect().then(() => client) });
      expect(await probe()).toEqual(PASS);
      await expect(client.query("SELECT 1")).rejects.toThrow("closed");
    });

    it("recovers though the connections that hung stay silent for ever", async () => {
      const { relay, probe, nextProbe } = await setUp({ timeout: 400 });
      await eventually(nextProbe).toEqual(PASS);
      relay.hang();
      for (let i = 0; i < 3; i++) expect(await probe()).toEqual(fail("timeout"));
      await relay.heal({ reset: false });
      await eventually(nextProbe).toEqual(PASS);
    });
  });
});

it("postgresCheck works on PGlite, whose connections all share one session", async () => {
  // Optimising its WebAssembly takes several times as long as the test itself.
  setFlagsFromString("--liftoff-only");
  setFlagsFromString("--no-wasm-tier-up");
  setFlagsFromString("--no-wasm-dynamic-tiering");
  const advance = movableClock();
  const [db, port] = await Promise.all([PGlite.create(), freePort()]);
  const server = new PGLiteSocketServer({ db, port, host: "127.0.0.1", maxConnections: 20 });
  await server.start();
  const apps = [withPg, withPostgresJs].map((driver) => driver.open(`postgres://postgres@127.0.0.1:${port}/postgres`));
  onTestFinished(async () => {
    await Promise.all(apps.map((app) => app.close()));
    await server.stop();
    await db.close();
  });
  const probes = apps.map((app) => prober(app.check({})));
  for (const [setting, result] of [
    ["off", PASS],
    ["on", fail("read-only")],
    ["off", PASS],
  ]) {
    await db.exec(`SET default_transaction_read_only = ${setting}`);
    advance(1000);
    for (const probe of probes) expect(await probe()).toEqual(result);
  }
});
