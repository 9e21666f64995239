import { createPool as createCallbackPool } from "mysql2";
import mysql from "mysql2/promise";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { mysqlCheck } from "../../src/health/index.js";
import { missing } from "../support/needs.js";
import { databaseSuite, onlyOnce } from "./support/database-suite.js";
import { fail, PASS } from "./support/probing.js";
import { type Server, startMysql } from "./support/servers.js";

const connect = (uri) => mysql.createConnection({ uri });

describe.skipIf(missing("mysql"))("mysqlCheck", () => {
  let server: Server;
  beforeAll(async () => {
    server = await startMysql();
  });
  afterAll(() => server.stop());

  const setUp = databaseSuite(() => server, {
    readOnly: ["SET GLOBAL read_only = 1", "SET GLOBAL read_only = 0"],
    full: ["ALTER USER app WITH MAX_USER_CONNECTIONS -1", "ALTER USER app WITH MAX_USER_CONNECTIONS 0"],
    // mysql2 gives no handle on a connection until its handshake is over.
    openWhileHung: 3,
    skipsStale: true,
    connect,
    open(url) {
      const pool = mysql.createPool(url);
      return {
        pool,
        check: (options) => mysqlCheck({ pool, connect: () => connect(url), ...options }),
        use: () => pool.query("SELECT 1"),
        close: onlyOnce(() => pool.end().catch(() => {})),
      };
    },
  });

  it("fails on a pooled session that is read-only while new ones are not, and replaces it", async () => {
    const { app, probe } = await setUp();
    await app.pool.query("SET SESSION TRANSACTION READ ONLY");
    expect(await probe()).toEqual(fail("read-only"));
    expect(await probe()).toEqual(PASS);
  });

  it("does not take a pooled connection for a new one", async () => {
    const { app, probe } = await setUp({ connect: () => app.pool.getConnection() });
    expect(await probe()).toEqual(fail("error"));
  });

  it("leaves no transaction open in the pool", async () => {
    const { app, probe } = await setUp();
    expect(await probe()).toEqual(PASS);
    expect((await app.pool.query("SELECT @@in_transaction AS open"))[0]).toEqual([{ open: 0 }]);
  });
});

it("mysqlCheck says what to do with a callback pool", () => {
  const pool = createCallbackPool({});
  expect(() => mysqlCheck({ pool, connect: false })).toThrow("pass pool.promise()");
  expect(mysqlCheck({ pool: pool.promise(), connect: false })).toBeTypeOf("function");
});
