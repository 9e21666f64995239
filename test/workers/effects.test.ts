import { describe, expect, it } from "vitest";
import { recordings } from "../effects/support.js";
import { missing } from "../support/needs.js";
import { DRILL, messagesOf, system } from "./support.js";

const EFFECTS = {
  db: { receipts: { added: [{ amount: 1500 }] } },
  payments: [{ request: "POST /charges", json: { amount: 1500 }, "idempotency-key": "${{ vars.id }}" }],
};

describe.skipIf(missing("redis") || missing("postgres")).concurrent("a job's effects", () => {
  it("are pinned under the request that queued it through BullMQ, and held to", async () => {
    const { sandbox, run } = system("bullmq");
    expect(messagesOf(await run("", "record"))).toEqual([]);
    expect(recordings(sandbox, DRILL).map(({ effects, untouched }) => [effects, untouched])).toEqual([
      [EFFECTS, ["cache"]],
      [{}, ["cache"]],
    ]);
    expect(messagesOf(await run("cached", "verify"))).toEqual([]);
    expect(messagesOf(await run("no-key,counted", "verify"))).toEqual([
      expect.stringMatching(/^effects-changed: POST \/orders .*POST \/charges/),
      expect.stringMatching(/^effects-changed: GET \/orders.* views/),
    ]);

    sandbox.edit(DRILL, "untouched: [ cache ]", "unpinned: [ cache ]").edit(DRILL, /^ +untouched: .*\n/m, "");
    const older = await run("counted", "verify");
    expect(messagesOf(older)).toEqual([]);
    expect(older.notes.map(({ message }) => message)).toEqual([
      expect.stringContaining("cache are not in the recording"),
    ]);
  });

  it.each(["threads", "hands-on"])(
    "are pinned though they come late, from a worker that goes on asking: %s",
    async (how) => {
      const { sandbox, run } = system("list");
      sandbox.edit("worker.js", "sleep(1800)", "sleep(4000)");
      expect(messagesOf(await run(`slow,${how}`, "record"))).toEqual([]);
      expect(recordings(sandbox, DRILL).map(({ effects }) => effects)).toEqual([EFFECTS, {}]);
    },
  );

  it("are pinned without the rows of pg-boss", async () => {
    const { sandbox, run } = system("pg-boss");
    expect(messagesOf(await run("", "record"))).toEqual([]);
    expect(recordings(sandbox, DRILL).map(({ effects }) => effects)).toEqual([EFFECTS, {}]);
  });
});
