import { once } from "node:events";
import { connect } from "node:net";
import { MongoClient } from "mongodb";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { mongodbCheck } from "../../src/health/index.js";
import { missing } from "../support/needs.js";
import { databaseSuite } from "./support/database-suite.js";
import { eventually, fail, PASS, prober } from "./support/probing.js";
import { MONGODB_MAX_CONNECTIONS, type Server, startMongodb } from "./support/servers.js";

describe.skipIf(missing("mongodb"))("mongodbCheck", () => {
  let server: Server;
  beforeAll(async () => {
    server = await startMongodb();
  });
  afterAll(() => server.stop());

  const setUp = databaseSuite(() => server, {
    readOnly: ['{ "replSetStepDown": 600, "force": true }', '{ "replSetFreeze": 0 }'],
    reasons: { down: "timeout" },
    // Two by which the app's client monitors the server, and three handshakes that the driver cannot cancel.
    openWhileHung: 5,
    open(url) {
      const client = new MongoClient(url, { serverSelectionTimeoutMS: 5000 });
      return {
        client,
        check: (options) => mongodbCheck({ client, connect: () => new MongoClient(url), ...options }),
        use: () => client.db().command({ ping: 1 }),
        close: () => client.close(),
      };
    },
  });

  it("fails at the connection limit, which the app's own client does not notice", async () => {
    const { app, nextProbe } = await setUp({ timeout: 750 });
    await eventually(nextProbe).toEqual(PASS);
    const sockets = [];
    const leave = () => sockets.map((socket) => socket.destroy());
    onTestFinished(leave);
    // Other connections may close meanwhile, so the server is filled again before each probe.
    await eventually(async () => {
      const more = Array.from({ length: MONGODB_MAX_CONNECTIONS }, () => connect(server.port, "127.0.0.1"));
      sockets.push(...more.map((socket) => socket.on("error", () => {})));
      await Promise.any(more.map((socket) => once(socket, "close")));
      return nextProbe();
    }).toEqual(fail("timeout"));
    expect(await prober(app.check({ connect: false }))()).toEqual(PASS);
    leave();
    await eventually(nextProbe).toEqual(PASS);
  });

  it("creates nothing, and fails on a locked server that still answers a ping", async () => {
    const { app, nextProbe, enter } = await setUp({ timeout: 750 });
    await eventually(nextProbe).toEqual(PASS);
    expect(await app.client.db().listCollections().toArray()).toEqual([]);
    const unlock = await enter(['{ "fsync": 1, "lock": true }', '{ "fsyncUnlock": 1 }']);
    expect(await nextProbe()).toEqual(fail("timeout"));
    expect(await app.use()).toMatchObject({ ok: 1 });
    await unlock();
    await eventually(nextProbe).toEqual(PASS);
  });
});
