import pg from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { isSecretColumn } from "../../../src/match/secret-names.js";
import { missing } from "../../support/needs.js";
import { open, readLog } from "../support.js";

describe.each(missing("postgres") ? ["embedded"] : ["local", "embedded"])(
  "the secrets of a %s Postgres",
  (provider) => {
    async function database(sql: string) {
      const instance = await open({ type: "postgres", provider });
      const client = new pg.Client(String(instance.fields.url)).on("error", () => {});
      await client.connect();
      onTestFinished(() => client.end());
      await client.query(sql);
      return { instance, client };
    }

    it("come from tables alone, whatever they are called, unseen by the call log and under a fault", async () => {
      const { instance } = await database(`
      CREATE SCHEMA "my app"; CREATE TABLE "my app"."a ""b""" ("passwordHash" varchar, name text, token int);
      INSERT INTO "my app"."a ""b""" VALUES ('one', 'Ada', 5), (NULL, 'Eve', 6);
      CREATE VIEW broken AS SELECT (1 / (random() * 0)::int)::text AS secret`);
      const { events } = readLog(instance);
      await instance.setFault({ kind: "hang" });
      expect(await instance.readSecrets(isSecretColumn)).toEqual({
        values: [{ column: 'my app.a "b".passwordHash', value: "one" }],
      });
      await instance.setFault(undefined);
      expect(events.filter(({ kind }) => kind === "call")).toEqual([]);
    });

    it("are said to be incomplete in a large table", async () => {
      const { instance } = await database(
        "CREATE TABLE t AS SELECT md5(n::text) AS token FROM generate_series(1, 20000) n",
      );
      expect((await instance.readSecrets(isSecretColumn)).gap).toBe("t.token has more than 10000 values");
    });

    it("are given up on while a transaction is in the way, which then commits unharmed", async () => {
      const { instance, client } = await database("CREATE TABLE t (token text)");
      await client.query("BEGIN; LOCK t; INSERT INTO t VALUES ('one')");
      expect(await instance.readSecrets(isSecretColumn)).toEqual({
        values: [],
        gap: expect.stringMatching(/lock timeout|did not answer in 3s/),
      });
      await client.query("COMMIT");
      expect(await instance.readSecrets(isSecretColumn)).toEqual({ values: [{ column: "t.token", value: "one" }] });
    });
  },
);
