/** `expect.effects`, `effect:` captures, and effects that cannot be read. */
import { describe, expect, it } from "vitest";
import { open } from "../dependencies/support.js";
import { missing } from "../support/needs.js";
import { DRILL, errorsOf, named, notesOf, record, recordings, shop, verify } from "./support.js";

const SIGN_UP = "{ request: POST /users, json: { email: a@example.com, password: x }";

function drill(...steps: string[]) {
  return { [DRILL]: `scenarios:\n  - name: one\n    steps:\n${steps.map((step) => `      - ${step}\n`).join("")}` };
}

function expecting(request: string, effects: string) {
  return shop(
    drill(
      `${SIGN_UP}, expect: { status: 200 } }`,
      `{ request: ${request}, json: { user: 1 }, expect: { effects: ${effects} } }`,
    ),
  );
}

describe.concurrent("expect.effects", () => {
  const ledger =
    "{ db: { ledger: { added: [{ amount: 500 }] }, public.users: { changed: [{ id: 1, credit: [0, 500] }] } }, payments: [] }";
  const charge =
    "{ payments: [{ request: post /charges, json: { amount: 1500 }, headers: { Content-Type: application/json } }] }";

  it.each([
    ["POST /redeem", ledger, "late-ledger,poller", "no-ledger", "does not add the expected row to ledger"],
    ["POST /orders", charge, "retry", "twice", "sends an extra POST /charges to payments"],
    ["POST /orders", "{ db: { events: {} } }", "", "events", "adds an extra row to events"],
    [
      "POST /redeem",
      "{ db: { coupons: { changed: { count: 1 } } } }",
      "",
      "no-where",
      "changes another number of rows in coupons",
    ],
    ["POST /leave", "{ db: { tokens: { removed: [{ user_id: 1 }] } } }", "", undefined, ""],
  ])("%s: %s", async (request, effects, honest, harmful, message) => {
    const sandbox = expecting(request, effects);
    expect(errorsOf(await verify(sandbox, honest))).toEqual([]);
    if (harmful) expect(errorsOf(await verify(sandbox, harmful))).toEqual([`mismatch: ${request} ${message}.`]);
  });

  it("takes {} to say that nothing changes, and keeps record from writing the file", async () => {
    const sandbox = shop(drill("{ request: GET /coupon, expect: { effects: {} } }"));
    expect(errorsOf(await verify(sandbox))).toEqual([]);
    const report = await sandbox.report(["record"], { CHANGES: "read-writes" });
    expect([errorsOf(report), report.written]).toEqual([["mismatch: GET /coupon adds an extra row to events."], []]);
  });

  it("is no pass on a table that does not exist", async () => {
    const { exitCode, error } = await verify(expecting("POST /redeem", "{ db: { ledgers: { added: [] } } }"));
    expect([exitCode, error?.next]).toEqual([4, 'Did you mean "ledger"?']);
  });

  it.each([
    ["{ bd: {} }", 'Unknown dependency "bd".'],
    ["{ db: [{ amount: 5 }] }", "The effects on db must be tables"],
    ["{ db: { ledger: { add: [] } } }", 'Unknown key "add". Did you mean "added"?'],
    ["{ db: { ledger: { added: { amount: 5 } } } }", '"added" must be a list of rows'],
    ["{ payments: { request: POST /charges } }", "The effects on payments must be a list of calls"],
    ["{ payments: [{ request: /charges }] }", '"request" must be a method and a path'],
    ["[]", '"effects" must be a mapping by dependency'],
  ])("refuses %s", async (effects, message) => {
    const { exitCode, error } = await verify(expecting("POST /redeem", effects));
    expect({ exitCode, ...error }).toMatchObject({
      exitCode: 2,
      file: DRILL,
      line: 5,
      message: expect.stringContaining(message),
    });
  });
});

describe.concurrent("an effect: capture", () => {
  const capture = 'capture: { token: "effect:$.db.tokens.added[0].token" }';
  const confirm = `{ request: POST /confirm, json: { token: "${named("vars.token")}" }, expect: { json: { found: 1 } } }`;

  it("reads a token that was only stored", async () => {
    const sandbox = shop(drill(`${SIGN_UP}, ${capture} }`, confirm));
    await record(sandbox);
    const [made, spent] = recordings(sandbox).map(({ effects }) => effects.db.tokens);
    expect([made.added[0].token, spent.removed[0].token]).toEqual([named("any.string"), named("vars.token")]);
    expect(errorsOf(await verify(sandbox))).toEqual([]);
  });

  it("works in before", async () => {
    const sandbox = shop(drill(confirm)).edit(
      "firedrill.yaml",
      "dependencies:",
      `before:\n  - ${SIGN_UP}, ${capture} }\ndependencies:`,
    );
    expect(errorsOf(await verify(sandbox))).toEqual([]);
  });

  it("fails its step if it finds nothing", async () => {
    const sandbox = shop(
      drill(`${SIGN_UP}, expect: { status: 200 }, ${capture.replace("tokens", "ledger")} }`, confirm),
    );
    expect(errorsOf(await verify(sandbox))).toEqual(["mismatch: POST /users differs in capture token."]);
  });
});

describe("where effects cannot be read", () => {
  async function onSharedServer(files?: Record<string, string>) {
    const { fields } = await open({ type: "postgres" });
    return shop(files)
      .edit("firedrill.yaml", "type: postgres,", `type: postgres, url: "${fields.url}",`)
      .edit("schema.sql", /^/, "DROP SCHEMA public CASCADE; CREATE SCHEMA public;");
  }
  const note = "The effects on db are not checked: it is a server that firedrill did not start.";

  it("says so once, and never pins {}", async () => {
    const sandbox = await onSharedServer();
    expect(notesOf(await record(sandbox))).toEqual([note]);
    expect(
      recordings(sandbox)
        .slice(0, 3)
        .map(({ effects, unpinned }) => ({ effects, unpinned })),
    ).toEqual(Array(3).fill({ effects: { payments: [] }, unpinned: ["db"] }));
    const report = await verify(sandbox, "twice");
    expect([errorsOf(report), notesOf(report)]).toEqual([[expect.stringContaining("an extra POST /charges")], [note]]);
    expect(errorsOf(await verify(shop({ [DRILL]: sandbox.read(DRILL) })))).toEqual([]);
  });

  it("keeps what was pinned elsewhere, and calls the run incomplete", async () => {
    const steps = drill(
      `${SIGN_UP}, recorded: { status: 200, effects: { db: { users: { added: [{ credit: 7 }] } } } } }`,
    );
    const sandbox = await onSharedServer(steps);
    const report = await verify(sandbox);
    expect([errorsOf(report), notesOf(report), report.complete]).toEqual([[], [note], false]);
    await record(sandbox);
    expect(recordings(sandbox)[0].effects).toEqual({ db: { users: { added: [{ credit: 7 }] } } });
  });

  it("does not let expect.effects pass", async () => {
    const report = await verify(await onSharedServer(drill(`${SIGN_UP}, expect: { effects: {} } }`)));
    expect([report.exitCode, errorsOf(report)]).toEqual([4, [expect.stringContaining("on db cannot be read")]]);
  });

  it.skipIf(missing("redis"))("refuses expect.effects on another type of store", async () => {
    const sandbox = expecting("POST /redeem", "{ cache: {} }").edit(
      "firedrill.yaml",
      "dependencies:",
      "dependencies:\n  cache: { type: mysql }",
    );
    expect(errorsOf(await verify(sandbox))).toEqual([
      "The effects on cache cannot be read: those of the type mysql are not.",
    ]);
  });
});
