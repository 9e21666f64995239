import { Redis } from "ioredis";
import { createClient } from "redis";
import { describe, expect, it, onTestFinished } from "vitest";
import { missing, which } from "../support/needs.js";
import { conformance } from "./conformance.js";
import { eventually, open, rawClient } from "./support.js";

const READONLY = "READONLY You can't write against a read only replica.";
const SERVER = `${which("redis-server", "valkey-server")} --bind 127.0.0.1 --port $PORT --save ''`;

async function nodeRedis(url) {
  const client = createClient({ url, socket: { reconnectStrategy: false } }).on("error", () => {});
  await client.connect();
  return client;
}

async function connect({ url }) {
  const client = await nodeRedis(url);
  return {
    read: async () => (await client.get("kept")) ?? undefined,
    write: (value) => client.set("kept", value),
    close: () => client.isOpen && client.destroy(),
  };
}

function ioredis({ fields }, options = {}) {
  const client = new Redis(fields.url, options).on("error", () => {});
  onTestFinished(() => client.disconnect());
  return client;
}

const errors = { "reject-new": /max number of clients/, "read-only": /READONLY/, error: /internal server error/ };

describe.skipIf(missing("redis"))("redis, started with a password", () => {
  const start = `${SERVER} --requirepass 'p@ss/word-1'`;
  const instance = conformance({
    entry: { type: "redis", start, url: "redis://:p%40ss%2Fword-1@x/3" },
    connect,
    errors,
  });

  it("keeps the login and the database of its url", () => {
    const { url, port, password, database } = instance().fields;
    expect([url, password, database]).toEqual([`redis://:p%40ss%2Fword-1@127.0.0.1:${port}/3`, "p@ss/word-1", "3"]);
  });

  it("read-only: says so when the server will not list its commands", async () => {
    const running = await open({ type: "redis", url: `redis://127.0.0.1:${instance().upstream?.port}` });
    await running.setFault({ kind: "read-only" });
    expect(await ioredis(running, { password: "p@ss/word-1" }).set("a", "1")).toBe("OK");
    expect(running.usage().undeliverable).toMatch(/would not say which commands write.*NOAUTH/);
  });
});

describe.skipIf(missing("redis"))("redis, provided", () => {
  const instance = conformance({ entry: { type: "redis" }, connect, errors });

  it("read-only: answers as a real replica does, byte for byte", async () => {
    const script = `EVAL "return redis.call('set', 'k', 1)" 0`;
    const commands = [
      ...["PING", "SET k 1 XX", "GET k", "DEL k", "XGROUP CREATE s g 0 MKSTREAM", "XGROUP HELP", "PUBLISH c m"],
      ...["MULTI", "GET k", "INCR k", "EXEC", "MULTI", "GET k", "EXEC", "FLUSHALL", "GETEX k", "NOSUCH"],
      ...[script, `EVAL "return redis.call('exists', 'k')" 0`, "MULTI", script, "EXEC", "QUIT"],
    ];
    const replica = await open({ type: "redis", start: `${SERVER} --replicaof 127.0.0.1 0` });
    await instance().setFault({ kind: "read-only" });
    const [real, ours] = await Promise.all(
      [replica, instance()].map(async ({ fields }) => {
        const client = await rawClient(fields.port);
        client.socket.write(`${commands.join("\r\n")}\r\n`);
        await client.closed;
        return client.text();
      }),
    );
    expect(real).toContain(READONLY);
    expect(ours).toBe(real);
  });

  describe.each([2, 3])("with RESP%i", (protocol) => {
    it("read-only: keeps a long pipeline in order", async () => {
      const client = ioredis(instance(), { protocol });
      await instance().setFault({ kind: "read-only" });
      const pipeline = client.pipeline();
      for (let n = 0; n < 500; n++) pipeline.echo(String(n)).set("k", "v".repeat(n * 10));
      const replies = (await pipeline.exec())?.map(([error, value]) => error?.message ?? value);
      expect(replies).toEqual(Array.from({ length: 500 }, (_, n) => [String(n), READONLY]).flat());
    });

    it("read-only: has ROLE, INFO and HELLO agree, and leaves data that looks like them alone", async () => {
      const client = ioredis(instance(), { protocol });
      await client.hset("h", "role", "master");
      await client.set("s", "# Replication\r\nrole:master\r\n");
      await instance().setFault({ kind: "read-only" });
      expect((await client.role())[0]).toBe("slave");
      expect(String(await client.multi().info("replication").exec())).toContain("role:slave");
      expect(await client.info()).toMatch(/\nrole:slave\r\n[\s\S]*master_link_status:up[\s\S]*# Keyspace/);
      expect(JSON.stringify(await client.call("HELLO", protocol))).toMatch(/"role".."?replica"/);
      expect([await client.hgetall("h"), await client.get("s")]).toEqual([
        { role: "master" },
        "# Replication\r\nrole:master\r\n",
      ]);
      await instance().setFault(undefined);
      expect((await client.role())[0]).toBe("master");
    });

    it("read-only: lets messages reach a subscriber", async () => {
      const [subscriber, publisher] = [ioredis(instance(), { protocol }), ioredis(instance(), { protocol })];
      const heard: string[] = [];
      await subscriber.on("message", (_, message) => heard.push(message)).subscribe("news");
      await instance().setFault({ kind: "read-only" });
      await publisher.publish("news", "-ERR not an error");
      await eventually(() => expect(heard).toEqual(["-ERR not an error"]));
    });
  });

  it.each(["read-only", "error"] as const)("%s: aborts a transaction that was queued before it", async (kind) => {
    const client = await rawClient(instance().fields.port);
    client.socket.write("MULTI\r\nSET early 1\r\n");
    await eventually(() => expect(client.text()).toContain("QUEUED"));
    await instance().setFault({ kind });
    client.socket.write("EXEC\r\n");
    await eventually(() => expect(client.text()).toMatch(/^\+OK\r\n\+QUEUED\r\n-EXECABORT[^\n]*\n$/));
    await instance().setFault(undefined);
    expect(await ioredis(instance()).get("early")).toBeNull();
  });

  it("read-only: refuses a write in a script that was loaded before it", async () => {
    const client = ioredis(instance());
    const sha = String(await client.script("LOAD", "return redis.call('incr', KEYS[1])"));
    await instance().setFault({ kind: "read-only" });
    await expect(client.evalsha(sha, 1, "n")).rejects.toThrow(READONLY);
    await instance().setFault(undefined);
    expect(await client.evalsha(sha, 1, "n")).toBe(1);
  });
});
