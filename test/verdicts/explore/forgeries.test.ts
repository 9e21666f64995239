import { describe, expect, test } from "vitest";
import { acceptanceOf, doesWork, forgeriesOf } from "../../../src/explore/forgeries.js";
import { ownedRows, takenIn } from "../../../src/explore/stranger/takeover.js";
import { added, answer, changed, NOW, removed, request, run, sql } from "../support.js";

const WRONG = expect.stringMatching(/^Wr0ng/);

describe("the forgeries of a request", () => {
  const sent = (more: object) =>
    forgeriesOf(request("PUT /me", more)).map(({ how, proof, step }) => [
      `${how} ${proof}`,
      step.json ?? step.form ?? step.sign,
    ]);

  test("spoil an old password at any depth, and leave it out", () => {
    expect(sent({ json: { user: { currentPassword: "a", password: "b" }, tags: ["c"] } })).toEqual([
      ["a wrong currentPassword", { user: { currentPassword: WRONG, password: "b" }, tags: ["c"] }],
      ["no currentPassword", { user: { password: "b" }, tags: ["c"] }],
    ]);
  });

  test("take a plain password beside a new one for the old", () => {
    expect(sent({ json: { newPassword: "b", password: "a" } }).at(-1)).toStrictEqual([
      "no password",
      { newPassword: "b" },
    ]);
  });

  test("do so in a form", () => {
    expect(sent({ form: { "user[old_pass]": ["a"], new_password1: ["b"] } })).toEqual([
      ["a wrong user[old_pass]", { "user[old_pass]": WRONG, new_password1: ["b"] }],
      ["no user[old_pass]", { new_password1: ["b"] }],
    ]);
  });

  test("sign with another secret, and with none", () => {
    expect(sent({ sign: { scheme: "svix", secret: "a" } })).toEqual([
      ["a wrong signature", { scheme: "svix", secret: WRONG }],
      ["no signature", { scheme: "svix", secret: "a", isWithheld: true }],
    ]);
  });

  test.each([
    { password: "a" },
    { name: "Ada", current_password: "a" },
    { current_password: "a", password: "" },
    { old_passport: "a", passport: "b" },
    { old_name: "a", password: "b" },
    { token: "a", password: "b", confirmNewPassword: "b" },
  ])("are none for %j", (json) => {
    expect(sent({ json })).toEqual([]);
  });
});

describe("a forgery is accepted", () => {
  const [LOG, PAYMENT] = [added("log"), added("payments")];
  const [READ, WRITE] = [sql("SELECT 1 FROM users"), sql("UPDATE users SET hash = 1")];
  const [seen, unseen] = [run([LOG, PAYMENT]), run([], answer(201), [READ, WRITE])];

  const [inbox, delivered] = [added("webhook_inbox", { valid: true }), changed("deliveries", { n: 0 }, { n: 1 })];

  test.each([
    ["with all the effects", seen, seen, "surely"],
    ["with the work done, but not logged", run([PAYMENT]), seen, "surely"],
    ["not with only the log", run([LOG]), seen, undefined],
    ["not with a part of the work", run([PAYMENT]), run([PAYMENT, added("orders")]), undefined],
    [
      "not with a part of the writes, where no effect is seen",
      run([], answer(201), [WRITE]),
      run([], answer(201), [WRITE, sql("DELETE FROM sessions")]),
      undefined,
    ],
    ["with all the effects, though it is refused", run([LOG, PAYMENT], answer(401)), seen, "surely"],
    ["perhaps if it is refused and not logged", run([PAYMENT], answer(401)), seen, "perhaps"],
    ["if it changes a row of a table that is named like a log", run([delivered]), run([delivered]), "surely"],
    ["perhaps if it is kept as a true one is", run([inbox]), run([inbox]), "perhaps"],
    ["not if it is kept and refused", run([inbox], answer(401)), run([inbox]), undefined],
    ["not if it is kept as a false one", run([added("webhook_inbox", { valid: false })]), run([inbox]), undefined],
    ["not if it is refused, where no effect is seen", run([], answer(401), [WRITE]), unseen, undefined],
    ["with the same writes, where no effect is seen", run([], answer(201), [WRITE]), unseen, "surely"],
    ["not without them", run([], answer(201), [READ]), unseen, undefined],
    ["not if they fail", run([], answer(201), [{ ...WRITE, outcome: { kind: "error" } }]), unseen, undefined],
  ])("%s", (_, forged, clean, expected) => {
    expect(acceptanceOf(forged, clean, new Set())).toBe(expected);
  });

  test("without an effect that comes only sometimes", () => {
    expect(acceptanceOf(run([PAYMENT]), run([PAYMENT, added("visits")]), new Set(["db.visits added"]))).toBe("surely");
    expect(acceptanceOf(run([]), run([PAYMENT]), new Set(["db.payments added"]))).toBeUndefined();
  });

  test("only by a request that does some work", () => {
    expect(doesWork(run([LOG], answer(200), [WRITE]))).toBe(true);
    const touch = changed(
      "users",
      { seen_at: new Date(NOW - 500).toISOString() },
      { seen_at: new Date(NOW).toISOString() },
    );
    expect([seen, unseen, run([], answer(200), [READ]), run([touch], answer(200), [WRITE])].map(doesWork)).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });
});

describe("a row is taken over", () => {
  const row = { id: 1, userId: 7, hits: 1 };
  const turning = (table: string, before: object, after: object) => changed(table, before, { ...row, ...after });

  test.each([
    ["when its owner changes", "domains", turning("domains", { userId: 7 }, { userId: 8 }), 1],
    ["when more changes with it", "domains", turning("domains", { userId: 7, hits: 1 }, { userId: 8, hits: 2 }), 1],
    ["when it is removed", "domains", removed("domains", row), 1],
    ["not when a count goes up", "domains", turning("domains", { hits: 1 }, { hits: 2 }), 0],
    ["not when it gains an owner of another kind", "domains", turning("domains", { team_id: null }, { team_id: 2 }), 0],
    ["not when another row is", "domains", turning("domains", { userId: 7 }, { id: 2, userId: 8 }), 0],
    ["not when one like it is added", "domains", added("domains", row), 0],
    ["not if it is a device", "devices", turning("devices", { userId: 7 }, { userId: 8 }), 0],
    ["not if it is a lock", "locks", removed("locks", row), 0],
    ["not if it is the best bid", "HighestBids", removed("HighestBids", row), 0],
    ["not if it is an app's device", "fcm_fcmdevice", removed("fcm_fcmdevice", row), 0],
    ["not if it is where to push to", "pushsubscriptions", removed("pushsubscriptions", row), 0],
    ["not if it registers a device", "device_registrations", removed("device_registrations", row), 0],
    ["when it is a group of devices", "device_groups", removed("device_groups", row), 1],
    ["when it is a release", "releases", removed("releases", row), 1],
    ["not if it is a session", "sessions", removed("sessions", row), 0],
  ])("%s", (_, table, effect, count) => {
    expect(takenIn(run([effect]), ownedRows(run([added(table, row)])))).toHaveLength(count);
  });

  test.each(["owner", "createdBy", "created_by_id", "organisation_id"])("if its owner is in %s", (column) => {
    expect(ownedRows(run([added("tags", { id: 1, [column]: 7 })]))).toHaveLength(1);
  });

  test("only if it names an owner", () => {
    expect(ownedRows(run([added("tags", { id: 1, user_id: null }), added("tags", { id: 2, user_count: 1 })]))).toEqual(
      [],
    );
  });
});
