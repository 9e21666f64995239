import { once } from "node:events";
import { Redis } from "ioredis";
import { createClient } from "redis";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { redisCheck } from "../../src/health/index.js";
import { missing } from "../support/needs.js";
import { databaseSuite, onlyOnce } from "./support/database-suite.js";
import { fail, PASS, prober } from "./support/probing.js";
import { freePort, type Server, startRedis } from "./support/servers.js";

const DRIVERS = {
  ioredis: {
    reasons: { full: "unreachable" },
    connect: (url) => new Redis(url),
    start() {},
    close: (client) => client.disconnect(),
  },
  "ioredis, lazy and with no offline queue": {
    reasons: { full: "unreachable" },
    connect: (url) => new Redis(url, { lazyConnect: true, enableOfflineQueue: false }),
    start: (client) => client.connect(),
    close: (client) => client.disconnect(),
  },
  "node-redis": {
    connect: (url) => createClient({ url }),
    start: (client) => client.connect(),
    close: (client) => client.destroy(),
  },
};

describe.skipIf(missing("redis"))("redisCheck", async () => {
  let server: Server;
  beforeAll(async () => {
    server = await startRedis();
  });
  afterAll(() => server.stop());
  const absentPrimary = await freePort();

  describe.each(Object.entries(DRIVERS))("%s", (_, { reasons, connect, start, close }) => {
    const setUp = databaseSuite(() => server, {
      readOnly: [`REPLICAOF 127.0.0.1 ${absentPrimary}`, "REPLICAOF NO ONE"],
      full: ["CONFIG SET maxclients 1", "CONFIG SET maxclients 100"],
      openWhileHung: 1,
      reasons,
      connect,
      async open(url) {
        const client = connect(url).on("error", () => {});
        await start(client);
        return {
          client,
          check: (options) => redisCheck({ client, connect: () => client.duplicate(), ...options }),
          use: () => client.ping(),
          close: onlyOnce(() => close(client)),
        };
      },
    });

    it("takes a client that is connected already, but never closes the app's own", async () => {
      const { app } = await setUp();
      async function connected() {
        const client = app.client.duplicate();
        await start(client);
        await client.ping();
        return client;
      }
      expect(await prober(app.check({ connect: connected }))()).toEqual(PASS);
      expect(await prober(app.check({ connect: () => app.client }))()).toEqual(fail("error"));
      expect(await app.use()).toBe("PONG");
    });

    it("stores nothing, and fails when the server is out of memory", async () => {
      const { nextProbe, enter } = await setUp();
      expect(await nextProbe()).toEqual(PASS);
      expect(await server.admin("DBSIZE")).toBe(0);
      await enter(["CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"]);
      expect(await nextProbe()).toEqual(fail("read-only"));
    });

    it("does not wait in the queue of a client that has lost its connection", async () => {
      const { relay, app, probe } = await setUp({ connect: false });
      expect(await probe()).toEqual(PASS);
      relay.down();
      expect(await probe()).toEqual(fail("unreachable"));
      await once(app.client, "reconnecting").catch(() => {});
      expect(await probe()).toEqual(fail("unreachable"));
    });
  });
});
