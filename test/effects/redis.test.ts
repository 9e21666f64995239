import { describe, expect, it } from "vitest";
import { Sandbox } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { messagesOf } from "../workers/support.js";
import { recordings } from "./support.js";

const DRILL = "a.drill.yaml";

/** A service whose one route runs `handler`, with `redis`, `env` and BullMQ's classes at hand. */
function service(handler: string, { atStart = "", config = "" } = {}) {
  const sandbox = new Sandbox();
  sandbox.link("ioredis", "bullmq");
  sandbox.write({
    "api.mjs": `
      import { createServer } from "node:http";
      import { Queue, Worker } from "bullmq";
      import { Redis } from "ioredis";
      const { env } = process;
      const redis = new Redis(env.REDIS_URL, { maxRetriesPerRequest: null }).on("error", () => {});
      ${atStart}
      createServer(async (request, response) => {
        if (request.method === "POST") { ${handler} }
        response.end();
      }).listen(env.PORT, "127.0.0.1");`,
    "firedrill.yaml": `version: 1
service: { start: node api.mjs, detectWithin: 500ms, env: { REDIS_URL: "\${{ kv.url }}" } }
dependencies: { kv: { type: redis, critical: false } }
${config}`,
    [DRILL]: "scenarios:\n  - name: a\n    steps:\n      - request: POST /a\n",
  });
  return {
    sandbox,
    run: (command: string, env = {}) => sandbox.report([command], env),
    pinned: () => recordings(sandbox, DRILL)[0].effects.kv,
  };
}

describe.skipIf(missing("redis")).concurrent("keys in a recording", () => {
  it("hold when a random id happens to look like a word", async () => {
    const { run, pinned } = service(`
      const id = env.ID ?? "7" + Math.random().toString(36).slice(2);
      await redis.multi().set("link:" + id, "a").set("link:" + id + ":hits", env.HITS ?? 0).hset("owners", id, "ada").exec();`);
    await run("record");
    expect(Object.keys(pinned()).sort()).toEqual(["link:*", "link:*:hits", "owners"]);
    expect(messagesOf(await run("verify", { ID: "rvibdh" }))).toEqual([]);
    expect(messagesOf(await run("verify", { ID: "rvibdh", HITS: "1" }))).toEqual([
      expect.stringContaining("link:*:hits"),
    ]);
  });

  it("hold no declared secret, even as a part of a key or as a field", async () => {
    const handler = `await redis.multi().set("owner:" + env.PHRASE + ":name", 1).hset("owners", env.PHRASE, 1).hset("settings", "stripe", env.PHRASE).exec();`;
    const { sandbox, run, pinned } = service(handler, { config: "secrets: [PHRASE]" });
    await run("record", { PHRASE: "correcthorse" });
    expect(sandbox.read(DRILL)).not.toContain("correcthorse");
    expect(pinned().settings).toEqual({ added: [{ key: "settings", stripe: "${{ env.PHRASE }}" }] });
    expect(messagesOf(await run("verify", { PHRASE: "battery9staple" }))).toEqual([]);
  });

  it("are named in a note if they are left out on a guess", async () => {
    const { run, pinned } = service(`await redis.multi().set("hold:7", 1, "EX", 600).set("order:7", 1).exec();`);
    const { notes } = await run("record");
    expect(Object.keys(pinned())).toEqual(["order:*"]);
    expect(notes.map(({ message }) => message)).toEqual([expect.stringContaining("are not pinned: hold:*.")]);
  });

  it("have the job that is left waiting, and not the one that a worker takes", async () => {
    const atStart = `
      const queue = new Queue("mail", { connection: redis }).on("error", () => {});
      await new Worker("mail", async () => {}, { connection: redis }).on("error", () => {}).waitUntilReady();
      while (!(await redis.exists("bull:mail:stalled-check")));`;
    const handler = `await queue.add("welcome", {}); if (!env.DROP) await queue.add("remind", { id: 7 }, { delay: 864e5 });`;
    const { run, pinned } = service(handler, { atStart });
    await run("record");
    expect(pinned()).toEqual({ "jobs in mail": { added: [{ name: "remind", data: { id: 7 }, delayed: true }] } });
    expect(messagesOf(await run("verify"))).toEqual([]);
    expect(messagesOf(await run("verify", { DROP: "1" }))).toEqual([expect.stringContaining("jobs in mail")]);
  });
});
