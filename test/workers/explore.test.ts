import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { DRILL, messagesOf, system } from "./support.js";

const ORDER = { request: "POST /orders", json: { id: "${{ uuid }}", amount: 5 } };

const OTHER_RULES = "rules: { race: off, no-drain: off, no-deadline: off, no-recovery: off }\n";

function ordering(queue: Parameters<typeof system>[0], ...steps: object[]) {
  const made = system(queue);
  made.sandbox.write({ [DRILL]: JSON.stringify({ scenarios: [{ name: "orders", steps }] }) });
  made.sandbox.edit("firedrill.yaml", /^traffic:.*/ms, OTHER_RULES);
  return made;
}

const failing = (way: string) => ({ fail: { dependency: "payments", call: "POST /charges", worker: "billing", way } });

describe.skipIf(missing("redis") || missing("postgres")).concurrent("exploring a job", () => {
  it.each([
    ["bullmq", ["EVAL"], []],
    ["table", ["INSERT INTO jobs"], ["UPDATE jobs", "COMMIT"]],
  ] as const)(
    "on %s fails its calls and not the queue's, and passes one that bears a retry",
    async (queue, own, ending) => {
      const report = await ordering(queue, { ...ORDER, expect: { status: 202 } }).run("", "explore");
      expect(messagesOf(report)).toEqual([]);
      const calls = report.explored?.[0]?.calls ?? [];
      expect(calls.map(({ call, worker }) => [call, worker])).toEqual([
        ...own.map((call) => [call, undefined]),
        ...["POST /charges", "INSERT INTO receipts", ...ending].map((call) => [call, "billing"]),
      ]);
      expect(new Set(calls.flatMap(({ ways }) => Object.values(ways).map(({ verdict }) => verdict)))).toEqual(
        new Set(["passed"]),
      );
    },
  );

  it.each([
    [
      "bullmq",
      "no-key",
      "lost",
      /^duplicate-effect: When POST \/charges on payments in worker "billing" is carried out/,
    ],
    ["table", "no-retry", "cut", /^lost-write: When POST \/charges on payments in worker "billing" is cut off/],
    ["bullmq", "long-backoff", "cut", /could not be judged: the job is put off in cache.shop:orders:delayed/],
  ] as const)("on %s with %s", async (queue, changes, way, message) => {
    const report = await ordering(queue, failing(way), ORDER).run(changes, "verify");
    expect(messagesOf(report)).toEqual([expect.stringMatching(message)]);
  });

  it.each([
    ["unsure", []],
    [
      "unsure,keeps-connection",
      [expect.stringMatching(/^no-recovery: When INSERT INTO receipts .* leaves the worker stuck/)],
    ],
  ])("sends the next job after the last call of one has failed, with %s", async (changes, messages) => {
    const fail = { dependency: "db", call: "INSERT INTO receipts", worker: "billing", way: "lost" };
    const { sandbox, run } = ordering("bullmq", { fail }, ORDER);
    sandbox.edit("firedrill.yaml", ", no-recovery: off", "");
    expect(messagesOf(await run(changes, "verify"))).toEqual(messages);
  });

  it("only warns of a counter that the Redis client sends again by itself", async () => {
    const fail = { dependency: "cache", call: "INCR", way: "lost" };
    const { sandbox, run } = ordering("list", { fail }, { request: "GET /orders/${{ uuid }}" });
    sandbox
      .edit("firedrill.yaml", "type: redis, critical: false", "type: redis")
      .edit("firedrill.yaml", "  ready: /ready\n", "");
    const { findings } = await run("counted", "verify");
    expect(findings).toMatchObject([{ rule: "duplicate-effect", severity: "warning", atStake: ["cache.views"] }]);
  });
});
