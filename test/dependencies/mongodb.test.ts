import { MongoClient } from "mongodb";
import { describe, expect, it, onTestFinished } from "vitest";
import { missing } from "../support/needs.js";
import { conformance } from "./conformance.js";
import { open } from "./support.js";

const NO_RETRIES = { maxPoolSize: 1, retryReads: false, retryWrites: false, serverSelectionTimeoutMS: 3000 };

describe.skipIf(missing("mongodb"))("mongodb", () => {
  const instance = conformance({
    entry: { type: "mongodb" },
    errors: { "reject-new": /closed/, error: /internal error/ },
    async connect({ url }) {
      const client = await MongoClient.connect(String(url), NO_RETRIES);
      const kept = client.db().collection<{ _id: number; value: string }>("kept");
      return {
        read: async () => (await kept.findOne({ _id: 1 }))?.value,
        write: (value) => kept.updateOne({ _id: 1 }, { $set: { value } }, { upsert: true }),
        close: () => client.close(),
      };
    },
  });

  async function session(options = {}) {
    const client = await MongoClient.connect(String(instance().fields.url), options);
    onTestFinished(() => client.close());
    return client;
  }

  it("has a generated password, and runs transactions", async () => {
    expect(String(instance().fields.password).length).toBeGreaterThanOrEqual(16);
    const client = await session();
    const orders = await client.db().createCollection("orders");
    await client.withSession((within) => within.withTransaction(() => orders.insertOne({ n: 1 }, { session: within })));
    expect(await orders.countDocuments()).toBe(1);
  });

  it("error: fails the service's own ping and hello, and a large write", async () => {
    const database = (await session()).db();
    await instance().setFault({ kind: "error" });
    for (const command of [
      { ping: 1 },
      { hello: 1 },
      { insert: "big", documents: [{ text: "x".repeat(3_000_000) }] },
    ]) {
      await expect(database.command(command)).rejects.toMatchObject({ codeName: "InternalError" });
    }
    await instance().setFault(undefined);
    expect(await database.collection("big").countDocuments()).toBe(0);
  });

  it("error: relays a compressed connection untouched, and says so", async () => {
    const database = (await session({ compressors: ["zlib"] })).db();
    await instance().setFault({ kind: "error" });
    expect(await database.command({ ping: 1 })).toMatchObject({ ok: 1 });
    expect(instance().usage().undeliverable).toMatch(/compression/);
  });

  it("keeps a driver on the proxy of a running replica set, whatever its url says", async () => {
    const address = `mongodb://127.0.0.1:${instance().upstream?.port}`;
    const running = await open({ type: "mongodb", url: `${address}?replicaSet=rs0&directConnection=false` });
    expect(running.fields.url).toBe(`mongodb://127.0.0.1:${running.fields.port}/?replicaSet=rs0&directConnection=true`);
    const client = await MongoClient.connect(String(running.fields.url), NO_RETRIES);
    onTestFinished(() => client.close());
    await client.db().collection("direct").insertOne({});
    await running.setFault({ kind: "down" });
    await expect(client.db().collection("direct").insertOne({})).rejects.toThrow();
  });
});
