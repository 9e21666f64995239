import { describe, expect, it } from "vitest";
import type { Report } from "../../src/model/report.js";
import { recordings } from "../effects/support.js";
import { missing } from "../support/needs.js";
import { loops, messagesOf, system } from "./support.js";

const DRILL = { "a.drill.yaml": "scenarios:\n  - name: a\n    steps:\n      - request: POST /charges\n" };

const notesOf = ({ notes }: Report) => notes.map(({ message }) => message);

describe.skipIf(missing("redis")).concurrent("a worker", () => {
  it.each(["slow", "connects-first,slow"])("is waited for until it polls: %s", async (changes) => {
    const { sandbox, run } = loops();
    sandbox.write(DRILL);
    const report = await run(changes, "record");
    expect([messagesOf(report), report.complete]).toEqual([[], true]);
    expect(recordings(sandbox, "a.drill.yaml")).toMatchObject([{ effects: { pay: [{ request: "POST /charges" }] } }]);
  });

  it.each(["idle", "connects-first,idle"])("that never polls leaves the run incomplete: %s", async (changes) => {
    const { sandbox, run } = loops();
    sandbox.write(DRILL).edit("firedrill.yaml", "  workers:", "  startTimeout: 6s\n  workers:");
    const report = await run(changes, "record");
    expect([messagesOf(report), report.complete]).toEqual([[], false]);
    expect(notesOf(report)).toContainEqual(expect.stringContaining('Worker "jobs" was never seen to ask for a job'));
  });

  it.skipIf(missing("postgres"))("that is not on a job's queue leaves a note", async () => {
    const report = await system("bullmq").run("exported", "record");
    expect(notesOf(report).filter((note) => note.startsWith("A job"))).toEqual([
      expect.stringContaining("POST /orders is in cache.shop:exports:wait, from which no worker here takes jobs"),
    ]);
  });
});
