import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { DRILL, messagesOf, system } from "./support.js";

const OFF = ["race", "no-deadline", "no-recovery", "lost-write", "partial-write", "duplicate-effect", "crash"];

async function drained(queue: Parameters<typeof system>[0], changes: string) {
  const { sandbox, run } = system(queue);
  const steps = [{ request: "POST /orders", json: { id: "${{ uuid }}", amount: 5 }, expect: { status: 202 } }];
  sandbox.write({ [DRILL]: JSON.stringify({ scenarios: [{ name: "orders", steps }] }) });
  sandbox.edit("firedrill.yaml", /^traffic:.*/ms, `rules: { ${OFF.map((rule) => `${rule}: off`).join(", ")} }`);
  sandbox.edit("worker.js", "timeout(1000)", "timeout(5000)");
  const report = await run(changes, "explore");
  const trial = report.explored[0].others.find(({ name }) => name.includes('worker "billing"'));
  return [trial.verdict, messagesOf(report).filter((message) => message.includes("Worker"))];
}

describe.skipIf(missing("redis", "postgres", "procfs")).concurrent("SIGTERM in the middle of a job", () => {
  it("loses one that was popped from a list", async () => {
    expect(await drained("list", "")).toEqual([
      "finding",
      [expect.stringMatching(/^no-drain: Worker "billing" does not finish its work .* db.receipts/)],
    ]);
  });

  it("is harmless to a worker that finishes it", async () => {
    expect(await drained("bullmq", "drains")).toEqual(["passed", []]);
  });

  it("and to one whose transaction gives it back", async () => {
    expect(await drained("table", "")).toEqual(["passed", []]);
  });
});
