/** Recording a service that also works after its replies, and without any request. */
import { describe, expect, it } from "vitest";
import { DRILL, errorsOf, named, notesOf, record, recordings, shop, verify } from "./support.js";

const entry = { user_id: named("vars.me"), amount: 500, reason: "coupon" };

describe.concurrent("record", () => {
  it.each(["late-ledger", "very-late-ledger"])(
    "gives a write that follows the reply to its request: %s",
    async (change) => {
      const sandbox = shop();
      expect(notesOf(await record(sandbox, change))).toEqual([]);
      expect(recordings(sandbox).map(({ effects }) => effects.db?.ledger)).toEqual([
        undefined,
        undefined,
        { added: [entry] },
        undefined,
      ]);
      expect(errorsOf(await verify(sandbox, change))).toEqual([]);
    },
  );

  it("leaves out a poller's rows, and pins a request's in the same table", async () => {
    const sandbox = shop();
    const notes = notesOf(await record(sandbox, "poller,events"));
    expect(notes).toEqual([expect.stringMatching(/^Background effects on db were left out.*: events\./)]);
    const order = { added: [{ kind: "order", n: named("any.number") }] };
    expect(recordings(sandbox).map(({ effects }) => effects.db?.events)).toEqual([
      undefined,
      undefined,
      undefined,
      order,
    ]);
    expect(errorsOf(await verify(sandbox, "poller,events"))).toEqual([]);
    expect(errorsOf(await verify(sandbox, "poller"))).toEqual([
      "effects-changed: POST /orders no longer adds a row to events.",
    ]);
  });

  it("gives a job that a poller picks up to the request that queued it", async () => {
    const sandbox = shop();
    await record(sandbox, "queue");
    expect(recordings(sandbox)[3].effects.payments.map(({ request }) => request)).toEqual([
      "POST /charges",
      "POST /receipts",
    ]);
    expect(errorsOf(await verify(sandbox, "queue"))).toEqual([]);
    expect(errorsOf(await verify(sandbox, "queue,no-receipt"))).toEqual([
      "effects-changed: POST /orders no longer sends a POST /receipts to payments.",
    ]);
  });

  it("unpins what happens only sometimes, and is never flaky for it", async () => {
    const sandbox = shop();
    const notes = notesOf(await record(sandbox, "sometimes"));
    expect(notes).toEqual([
      "The effects of POST /orders differ between clean runs in db.events, so that is left out as background.",
    ]);
    expect(recordings(sandbox)[3]).toMatchObject({ unpinned: ["db.events"], effects: { db: { orders: {} } } });
    for (const _ of [1, 2])
      expect(await verify(sandbox, "sometimes").then((report) => [errorsOf(report), notesOf(report)])).toEqual([
        [],
        [],
      ]);
  });

  it("keeps to a caller's pace where the drill's timing matters", async () => {
    const limited = `let last = 0;
const routes = {
  "POST /ping": async () => {
    const isTooSoon = Date.now() - last < 240;
    last = Date.now();
    if (!isTooSoon) await event("ping");
    return { isTooSoon };
  },`;
    const steps = `scenarios:
  - name: twice
    steps:
      - { request: POST /ping, expect: { queries: indexed } }
      - wait: 300ms
      - request: POST /ping
      - request: POST /ping
        expect: { json: { isTooSoon: true } }
`;
    const sandbox = shop({ [DRILL]: steps }).edit("server.js", "const routes = {", limited);
    await record(sandbox);
    expect(
      recordings(sandbox)
        .slice(2)
        .map(({ effects }) => Object.keys(effects)),
    ).toEqual([["db"], []]);
    expect(errorsOf(await verify(sandbox))).toEqual([]);
  });
});

it("stops a write that is lost only when requests come in haste", async () => {
  const route = `let last = 0;
const routes = {
  "POST /ping": async () => {
    if (!has("debounce") || Date.now() - last > 240) await sql("INSERT INTO jobs (kind) VALUES ('ping')");
    last = Date.now();
    return {};
  },`;
  const ping =
    "{ request: POST /ping, recorded: { status: 200, effects: { db: { jobs: { added: [{ kind: ping }] } } } } }";
  const sandbox = shop({ [DRILL]: `scenarios: [{ name: twice, steps: [${ping}, ${ping}] }]` }).edit(
    "server.js",
    "const routes = {",
    route,
  );
  expect(errorsOf(await verify(sandbox))).toEqual([]);
  expect(errorsOf(await verify(sandbox, "debounce"))).toEqual([
    "effects-changed: POST /ping no longer adds a row to jobs.",
  ]);
});
