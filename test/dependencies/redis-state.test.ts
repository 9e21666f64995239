import { randomBytes } from "node:crypto";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { describe, expect, it, onTestFinished } from "vitest";
import { missing, which } from "../support/needs.js";
import { eventually, open, readLog } from "./support.js";

const SERVER = `${which("redis-server", "valkey-server")} --bind 127.0.0.1 --port $PORT --save ''`;

async function opened(entry = {}) {
  const instance = await open({ type: "redis", ...entry });
  const redis = new Redis(instance.fields.url).on("error", () => {});
  onTestFinished(() => redis.disconnect());
  const { state } = instance;
  /** What `work` changes. */
  async function changes(work: () => Promise<unknown>) {
    const mark = await state.mark();
    await work();
    return (await state.changesSince(mark)).rows;
  }
  return { instance, redis, state, changes };
}

const brief = (rows) => rows.map(({ kind, table, row, before }) => [kind, table.name, row, before]).sort();

describe.skipIf(missing("redis"))("the state of a Redis", () => {
  it("gives each type's changes as rows, whatever command or script made them", async () => {
    const { redis, changes } = await opened({ start: `${SERVER} --requirepass 'p@ss'`, url: "redis://:p%40ss@x/3" });
    await redis
      .multi()
      .set("stock:7", 5)
      .hset("user:1", "plan", "free", "name", "Ada")
      .rpush("log", "a")
      .sadd("tags", "x")
      .exec();
    const rows = await changes(async () => {
      await redis.eval("return redis.call('DECR', KEYS[1])", 1, "stock:7");
      await redis
        .multi()
        .hset("user:1", "plan", "pro")
        .rpush("log", '{"n":1}')
        .srem("tags", "x")
        .zadd("top", 3, "ada")
        .exec();
      await redis
        .multi()
        .hset("seats", "17", "ada")
        .xadd("feed", "*", "kind", "paid")
        .set("gone", 1)
        .del("gone")
        .exec();
      await redis
        .multi()
        .select(4)
        .set("blob", Buffer.from([0xff, 0]))
        .exec();
    });
    expect(brief(rows)).toEqual([
      ["added", "4/blob", { key: "blob", value: "\\xff00", expires: false }, {}],
      ["added", "feed", { key: "feed", entry: { kind: "paid" } }, {}],
      ["added", "log", { key: "log", member: { n: 1 } }, {}],
      ["added", "seats", { key: "seats", field: "17", value: "ada" }, {}],
      ["added", "top", { key: "top", member: "ada", score: 3 }, {}],
      ["changed", "stock:*", { key: "stock:7", value: 4, expires: false }, { value: 5 }],
      ["changed", "user:*", { key: "user:1", plan: "pro", name: "Ada", expires: false }, { plan: "free" }],
      ["removed", "tags", { key: "tags", member: "x" }, {}],
    ]);
  });

  it("names a table alike whatever its last id looks like", async () => {
    const { redis, changes } = await opened();
    const rows = await changes(() => redis.mset("link:a1b2c3", 1, "link:rvibdh", 1, "user:7:cart", 1));
    expect(rows.map(({ table }) => table.name).sort()).toEqual(["link:*", "link:*", "user:*:cart"]);
  });

  it("restores bytes and expiry, also after a flush, through no proxy", async () => {
    const { instance, redis, state } = await opened();
    const [key, value] = [Buffer.from([0xfe, 1]), Buffer.alloc(300_000, 0xfd)];
    await redis.multi().set(key, value).set("session:1", "ada", "EX", 1000).exec();
    const mark = await state.mark();
    await redis.multi().flushall().set("new", 1).exec();
    const { calls } = readLog(instance);
    const after = await state.restore(mark);
    expect([calls, (await state.changesSince(after)).rows, (await state.changesSince(mark)).rows]).toEqual([
      [],
      [],
      [],
    ]);
    expect([(await redis.getBuffer(key))?.equals(value), await redis.exists("new")]).toEqual([true, 0]);
    expect(await redis.ttl("session:1")).toBeGreaterThan(500);
  });

  it("reads only the keys that changed", async () => {
    const { redis, state, changes } = await opened();
    await redis.mset(Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [`item:${i}`, i])));
    await state.mark();
    await redis.config("RESETSTAT");
    expect(await changes(() => redis.incr("item:5"))).toHaveLength(1);
    expect(await redis.info("commandstats")).toMatch(/cmdstat_dump:calls=1,/);
  });

  it("says that it does not read a key of too many members, and neither restores nor removes it", async () => {
    const { redis, state } = await opened();
    await redis.eval("for i = 1, 10001 do redis.call('ZADD', 'scores', i, i) end", 0);
    const mark = await state.mark();
    await redis.multi().zincrby("scores", 1, "1").set("games", 1).exec();
    const { rows, unseen } = await state.changesSince(mark);
    expect([rows.map(({ row }) => row.key), unseen]).toEqual([["games"], expect.stringMatching(/10,000 .*scores/)]);
    await expect(state.restore(mark)).rejects.toThrow("too large");
    expect([await redis.zcard("scores"), (await state.changesSince(await state.mark())).rows]).toEqual([10_001, []]);
  });

  it("forgets the oldest versions of keys, and refuses a mark that needs them", async () => {
    const { redis, state, changes } = await opened();
    await redis.set("blob", randomBytes(8 * 2 ** 20));
    const first = await state.mark();
    for (let count = 0; count < 9; count++) {
      await redis.append("blob", "x");
      await state.mark();
    }
    await expect(state.changesSince(first)).rejects.toThrow("128 MiB");
    expect(await changes(() => redis.set("games", 1))).toHaveLength(1);
  });

  it("shows a stream's entry as pending until it is acknowledged", async () => {
    const { redis, state } = await opened();
    await redis.xgroup("CREATE", "events", "all", "0", "MKSTREAM");
    const id = await redis.xadd("events", "*", "kind", "paid");
    const mark = await state.mark();
    await redis.xreadgroup("GROUP", "all", "me", "STREAMS", "events", ">");
    expect(brief((await state.changesSince(mark)).rows)).toEqual([
      ["added", "events pending", { key: "events", member: id }, {}],
    ]);
    await redis.xack("events", "all", id);
    expect((await state.changesSince(mark)).rows).toEqual([]);
  });

  it("takes a key that runs out for no change", async () => {
    const { redis, state } = await opened();
    await redis.set("session:1", "ada", "PX", 300);
    const mark = await state.mark();
    await eventually(async () => expect(await redis.exists("session:1")).toBe(0));
    await eventually(async () => expect((await state.changesSince(mark)).rows).toEqual([]));
  });

  it("tells data from the bookkeeping of queues, caches, locks and limits", async () => {
    const { redis, changes } = await opened({ critical: false });
    const rows = await changes(async () => {
      await new Queue("mail", { connection: redis, prefix: "acme" }).add("welcome", {});
      for (const key of ["queue:default", "celery", "rq:queue:high"]) await redis.lpush(key, "job");
      for (const key of ["productCache:1", "mutex:order:1", "stat:processed", "balance:1"]) await redis.set(key, 1);
      for (const key of ["token:7", "page:home"]) await redis.get(key);
      for (const key of ["product:1", "hits:127.0.0.1", "token:7", "session:a1"]) await redis.set(key, 1, "EX", 60);
      await redis.set("page:home", "<p>");
    });
    expect(
      rows
        .filter(({ isBookkeeping, table }) => !isBookkeeping && !table.name.startsWith("jobs in "))
        .map(({ row }) => row.key)
        .sort(),
    ).toEqual(["balance:1", "session:a1"]);
  });

  it("takes a key for data by a long life, or by an ambiguous name with no expiry", async () => {
    const { redis, changes } = await opened();
    const DAY = 86_400;
    const rows = await changes(async () => {
      await redis
        .multi()
        .set("memo:7", "milk")
        .hset("lease:7", "rent", 900)
        .set("order:7", "paid", "EX", 90 * DAY)
        .exec();
      await redis
        .multi()
        .set("lock:cart:7", 1, "EX", 30)
        .set("page:7", 1, "EX", 7 * DAY)
        .exec();
      await Promise.all([redis.get("geo:7"), redis.mget("rate:1", "rate:2"), redis.hgetall("user:7")]);
      for (const key of ["geo:7", "rate:2", "cache:7"]) await redis.set(key, 1, "EX", 30 * DAY);
      await redis
        .multi()
        .hset("user:7", "name", "Ada")
        .expire("user:7", 30 * DAY)
        .exec();
    });
    const data = rows.filter((row) => !row.isBookkeeping).map(({ row }) => row.key);
    expect([rows.length, data.sort()]).toEqual([9, ["lease:7", "memo:7", "order:7"]]);
  });

  it("gives the jobs that no worker will take, and none that waits only for a moment", async () => {
    const { redis, changes } = await opened();
    const jobsOf = async (work) => brief((await changes(work)).filter((row) => !row.isBookkeeping));
    const [served, unserved] = ["mail", "exports"].map((name) => new Queue(name, { connection: redis }));
    // As a worker does that is about to be busy.
    await redis.bzpopmin("bull:mail:marker", 0.01);
    await redis.brpop("queue:default", 0.01);
    const scheduled = (name: string) => JSON.stringify({ class: name, queue: "low", created_at: 1000 });
    const left = await jobsOf(async () => {
      await served.add("now", {});
      await served.add("soon", {}, { delay: 2000 });
      await served.add("remind", { id: 1 }, { delay: 86_400_000, jobId: "r" });
      await served.upsertJobScheduler("digest", { pattern: "0 0 1 1 *" });
      await unserved.add("export", { id: 2 });
      for (const key of ["queue:default", "queue:slow"]) await redis.lpush(key, '{"class":"Report","jid":"a1"}');
      await redis.zadd("schedule", 1002, scheduled("Soon"), 5000, scheduled("Later"));
    });
    const reminder = ["jobs in mail", { name: "remind", data: { id: 1 }, delayed: true }, {}];
    expect(left).toEqual([
      ["added", "jobs in exports", { name: "export", data: { id: 2 }, delayed: false }, {}],
      ["added", "jobs in low", { name: "Later", delayed: true }, {}],
      ["added", ...reminder],
      ["added", "jobs in slow", { name: "Report", delayed: false }, {}],
    ]);
    expect(await jobsOf(() => served.remove("r"))).toEqual([["removed", ...reminder]]);
  });

  it("is neither read nor restored where `start` is a tunnel to an older server", async () => {
    const { instance, redis } = await opened();
    await expect.poll(() => redis.info("server"), { timeout: 20_000 }).toMatch(/uptime_in_seconds:([3-9]|\d\d)/);
    const forward = `c => c.on('error', () => {}).pipe(net.connect(${instance.upstream?.port}, '127.0.0.1')).pipe(c)`;
    const tunnel = await opened({ start: `node -e "net.createServer(${forward}).listen($PORT, '127.0.0.1')"` });
    expect([await tunnel.redis.ping(), tunnel.state]).toEqual(["PONG", undefined]);
  });

  it("is not read on a server that was running already, or that forbids it", async () => {
    const { instance, state } = await opened({ start: `${SERVER} --rename-command CLIENT ''` });
    await expect(state.mark()).rejects.toMatchObject({
      isPermanent: true,
      message: expect.stringContaining("track keys"),
    });
    expect((await open({ type: "redis", url: `redis://127.0.0.1:${instance.upstream?.port}` })).state).toBeUndefined();
  });
});
