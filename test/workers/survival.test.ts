import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { loops, messagesOf, system } from "./support.js";

const DB_DOWN = ["audit", "--dependency", "db", "--fault", "down"];

describe.skipIf(missing("redis") || missing("postgres")).concurrent("a worker", () => {
  it("that dies as it starts is a start error with its last words, and has no port", async () => {
    const { sandbox } = system("list");
    const { exitCode, error } = await sandbox.report(["verify"], { QUEUE: "list", CHANGES: "bad-start", PORT: "1" });
    expect([exitCode, error?.message, error?.line]).toEqual([
      3,
      'Worker "billing" exited with code 1 as it started.',
      12,
    ]);
    expect(error?.log).toContain("Error: no licence, and the port is undefined");
  });

  it("that resumes is honest, also after a start without its store", async () => {
    const report = await system("table").run("", ...DB_DOWN, "--fault", "down-at-boot");
    expect([messagesOf(report), report.matrix?.map(({ verdict }) => verdict)]).toEqual([[], ["honest", "honest"]]);
  });

  it.each([
    ["table", "no-listener", /^crash: Worker "billing" exited with code 1 while db is down/],
    ["list", "loop-dies", /^no-recovery: Worker "billing" is alive, but it still takes no job/],
  ] as const)("on %s with %s is a finding that names it", async (queue, changes, message) => {
    expect(messagesOf(await system(queue).run(changes, ...DB_DOWN))).toEqual([expect.stringMatching(message)]);
  });

  it("that no traffic gives a job leaves the cell undecided", async () => {
    const { sandbox, run } = system("table");
    sandbox.edit("firedrill.yaml", /^ {2}- request: POST.*/ms, "");
    const { matrix, notes } = await run("loop-dies", ...DB_DOWN);
    expect(matrix).toMatchObject([{ verdict: "undecided", reason: 'nothing shows whether worker "billing" resumes' }]);
    expect(notes).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining("Add `traffic` that queues") }),
    );
  });
});

describe.skipIf(missing("redis")).concurrent("a worker with two queues", () => {
  const PAY_DOWN = ["audit", "--dependency", "pay", "--fault", "down"];

  it("is honest if both resume, also beside another that shares them", async () => {
    const { sandbox, run } = loops();
    sandbox.edit("firedrill.yaml", "  workers:\n", "  workers:\n    twin: { start: node main.js worker }\n");
    const report = await run("", ...PAY_DOWN);
    expect([messagesOf(report), report.matrix?.map(({ verdict }) => verdict)]).toEqual([[], ["honest"]]);
  });

  it.each([
    ["loop-dies", "it still takes no job from queue.charges 5"],
    ["gives-up", "its jobs still send no POST /charges to pay 5"],
  ])("is stuck if one does not: %s", async (changes, lack) => {
    expect(messagesOf(await loops().run(changes, ...PAY_DOWN))).toEqual([
      expect.stringContaining(`no-recovery: Worker "jobs" is alive, but ${lack}`),
    ]);
  });
});
