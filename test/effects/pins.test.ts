/** From two runs to a recording, and from that to a verdict on a third. No service runs. */

import { describe, expect, it } from "vitest";
import { Redactor } from "../../src/core/redactor.js";
import { judgeEffects } from "../../src/effects/judge.js";
import { GeneratedIds } from "../../src/effects/pin/ids.js";
import { pinEffects } from "../../src/effects/pin/step.js";
import { signatureOf } from "../../src/effects/places.js";
import { showEffect } from "../../src/effects/show.js";
import type { Column, Effect } from "../../src/model/effect.js";
import type { JsonObject } from "../../src/util/json.js";

const now = Date.parse("2031-03-04T10:20:30.456Z");
const at = (ms: number) => new Date(now + ms).toISOString();
const HOUR = 3_600_000;
const ANY_STRING = "${{ any.string }}";

const dependencies = [
  { name: "db", type: "postgres" },
  { name: "api", type: "http" },
];
const scope = (name: string) => {
  throw new Error(`no ${name}`);
};

function row(
  kind,
  values: JsonObject,
  { before = {}, name = "t", ...columns }: Record<string, Partial<Column> | object | string> = {},
): Effect {
  const table = {
    name,
    columns: Object.keys(values).map((key) => ({
      name: key,
      isKey: false,
      isGenerated: false,
      default: null,
      ...(columns[key] as object),
    })),
  };
  return { kind, dependency: "db", table, row: values, before, count: 1 };
}
const added = (values: JsonObject, more?) => row("added", values, more);
const call = (parts: JsonObject): Effect => ({
  kind: "call",
  dependency: "api",
  call: { request: "POST /a", ...parts },
});
const seen = (all: Effect[]) => ({ all, read: ["db", "api"], unread: [], calls: [], now, wasLate: false, trailMs: 0 });

function pin(first: Effect[], second = first) {
  const redactor = new Redactor();
  redactor.add("KEY", "declared-value");
  const step = { kind: "request", method: "POST", path: "/", at: { file: "a" } };
  const context = {
    knowns: [],
    scopes: [scope, scope],
    redactor,
    now,
    step,
    dependencies,
    faulted: [],
    sent: "2031-04-01",
    background: [],
  };
  return pinEffects({ ...context, seen: [seen(first), seen(second)], ids: new GeneratedIds(), unsteady: new Set() })
    .recorded;
}

function differences(recorded, later: Effect[]) {
  const verdict = judgeEffects({ recorded }, seen(later), { scope, now, dependencies, background: [] });
  return verdict.differences.map(({ part, wanted, got }) => `${part ?? "whole"}: ${wanted} → ${got}`);
}

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

describe("a column that a recording leaves out", () => {
  const open = { status: { default: "open" } };
  const viewer = { user: { isKey: true }, role: { isKey: true, default: "viewer" } };

  it.each([
    ["null for a default", added({ status: "open" }, open), added({ status: null }, open), 'status: "open" → null'],
    ["a time for null", added({ n: 1, gone: null }), added({ n: 1, gone: at(0) }), `gone: null → "${at(0)}"`],
    [
      "a part of a key",
      added({ user: "a", role: "viewer" }, viewer),
      added({ user: "a", role: "owner" }, viewer),
      'role: "viewer" → "owner"',
    ],
    [
      "one more change",
      row("changed", { a: 1, b: 2 }, { before: { a: 0 } }),
      row("changed", { a: 1, b: 3 }, { before: { a: 0, b: 2 } }),
      "b: (unchanged) → [2,3]",
    ],
  ])("fails on %s", (_, was, later, difference) => {
    expect(differences(pin([was]), [later])).toEqual([difference]);
  });

  it.each([
    ["a default that the service now sends itself", added({ status: "open" }, open), added({ status: "open" })],
    ["a value that is now a default", added({ status: "open" }), added({ status: "open" }, open)],
    ["a column that is dropped", added({ n: 1, old: null }), added({ n: 1 })],
    ["a new column in the middle", added({ a: null, z: null }), added({ a: null, m: 5, z: null })],
    ["the present in another zone", added({ made: at(0).slice(0, -1) }), added({ made: at(9 * HOUR).slice(0, -1) })],
    [
      "a counter that moves as far",
      row("changed", { n: 9 }, { before: { n: 10 } }),
      row("changed", { n: 4 }, { before: { n: 5 } }),
    ],
  ])("passes %s", (_, was, later) => {
    expect(differences(pin([was]), [later])).toEqual([]);
  });
});

it.each([
  ["updated_at", at(-400 * 24 * HOUR), at(0), 0],
  ["a sliding expiry", at(HOUR), at(HOUR + 5000), 0],
  ["an expiry that is cut short", at(HOUR), at(0), 1],
  ["an expiry that is put off", at(-HOUR), at(12 * HOUR), 1],
])("from one time to another: %s", (_, from, to, count) => {
  expect(differences({ effects: {} }, [row("changed", { t: to }, { before: { t: from } })])).toHaveLength(count);
});

describe("more than is listed", () => {
  const rows = (count: number, amount = 100) => times(count, (n) => added({ n, amount, note: null }));
  const mails = (count: number, subject = "Hi") =>
    times(count, (n) => call({ request: `POST /send/${n}`, json: { to: `u${n}`, subject } }));

  it("pins the count of rows, their columns and what they share", () => {
    const recorded = pin(rows(6));
    expect(recorded.effects).toEqual({
      db: { t: { added: { count: 6, columns: ["amount", "n"], each: { amount: 100 } } } },
    });
    expect([rows(6), rows(7), rows(6, -1)].map((later) => differences(recorded, later))).toEqual([
      [],
      ["whole: 6 rows → 7 rows"],
      ["amount: 100 → -1"],
    ]);
  });

  it("does the same for calls", () => {
    const recorded = pin(mails(1000));
    expect(recorded.effects).toEqual({
      api: [{ request: `POST /send/${ANY_STRING}`, count: 1000, json: { subject: "Hi" } }],
    });
    expect([mails(1000), mails(999), mails(1000, "Bye")].map((later) => differences(recorded, later))).toEqual([
      [],
      ["whole: 1000 calls → 999 calls"],
      ['json.subject: "Hi" → "Bye"'],
    ]);
  });
});

describe("a value that is random", () => {
  const hash = (digit: string) => `${digit.repeat(16)}:${`a${digit}`.repeat(32)}`;
  const link = (token: string) => call({ json: { text: `Open /reset?token=${token} now` } });
  const session = (ms: number) => added({ expires: now + ms });

  it("is no plain password in place of a hash that names no scheme", () => {
    const recorded = pin([added({ password_hash: hash("1") })], [added({ password_hash: hash("2") })]);
    expect(differences(recorded, [added({ password_hash: hash("3") })])).toEqual([]);
    expect(differences(recorded, [added({ password_hash: "correct-horse-1" })])).toEqual([
      'password_hash: "(a hash)" → "[hidden]"',
    ]);
  });

  it("is not the word for a value that is missing", () => {
    const recorded = pin([link("9f8e7d6c5b4a39281706")], [link("0a1b2c3d4e5f60718293")]);
    expect(differences(recorded, [link("aaaa1111bbbb2222null")])).toEqual([]);
    expect(differences(recorded, [link("undefined")])).toEqual([
      expect.stringContaining('"undefined" in place of a value'),
    ]);
  });

  it("keeps its term when it is a count of milliseconds", () => {
    const recorded = pin([session(HOUR - 2000)], [session(HOUR)]);
    expect(differences(recorded, [session(HOUR + 5000)])).toEqual([]);
    expect(differences(recorded, [session(87_600 * HOUR)])).toEqual([expect.stringContaining("(in about 1 hour)")]);
  });
});

describe("a serial id", () => {
  const ids = new GeneratedIds();
  const made = (name: string) => added({ id: 1 }, { name, id: { isKey: true, isGenerated: true } });
  const knowns = [{ name: "vars.ada", values: [1, 1] }];
  const nameIn = (step: object, effects: Effect[], label: string) => {
    ids.learn({ path: "/", ...step }, effects, { "vars.ada": 1 });
    return ids.nameOf("1", { label }, knowns)?.name;
  };

  it("goes by the capture that the step takes or sends, and not by one that happens to be equal", () => {
    expect(nameIn({ capture: { ada: "$.id" } }, [made("accounts")], "id")).toBe("vars.ada");
    expect(nameIn({}, [made("payouts")], "id")).toBe("any.number");
    expect(nameIn({ json: { from: "${{ vars.ada }}" } }, [], "from_id")).toBe("vars.ada");
    expect(nameIn({ json: { from: "${{ vars.ada }}" } }, [], "plan_id")).toBeUndefined();
  });
});

describe("secrets", () => {
  const bcrypt = `$2b$10$${"Zq9".repeat(17)}Zq`;

  it.each([
    ["Zq9Zq9", added({ doc: `{"h":"${bcrypt}"}` })],
    ["abc123def456", added({ key: "abc123def456" }, { name: "api_keys" })],
    ["abc123def456", call({ json: { password: { hash: "abc123def456" } } })],
    ["hunter2", call({ args: ["--password", "hunter2"] })],
    ["hunter2", call({ text: "user=ada\npassword=hunter2\n" })],
    ["abc123def456", call({ form: { authorization: "Bearer abc123def456" } })],
  ])("keeps %s out of recordings and reports", (secret, effect) => {
    const recorded = pin([effect]);
    expect([recorded.unpinned, differences(recorded, [effect])]).toEqual([undefined, []]);
    expect(JSON.stringify(recorded) + showEffect(effect, now)).not.toContain(secret);
  });

  it("finds a declared one in bytes", () => {
    expect(pin([added({ blob: `\\x${Buffer.from("a declared-value").toString("hex")}` })]).effects.db.t.added).toEqual([
      { blob: ANY_STRING },
    ]);
  });

  it("takes no count for one, and no empty text", () => {
    const recorded = pin([added({ tokens: 10, password_hash: "5e884898da28" })]);
    expect(differences(recorded, [added({ tokens: 5000, password_hash: "" })])).toEqual([
      "tokens: 10 → 5000",
      `password_hash: "${ANY_STRING}" → ""`,
    ]);
  });
});

it("holds a long text with noise in it to the rest", () => {
  const mail = (token: string, amount: number) => [
    call({ text: `${"Dear reader, ".repeat(1500)}pay ${amount} by ${token}` }),
  ];
  const recorded = pin(mail("x81kq", 5), mail("p27zr", 5));
  expect([differences(recorded, mail("m33ab", 5)).length, differences(recorded, mail("m33ab", 6)).length]).toEqual([
    0, 1,
  ]);
});

it.each([
  ["the end of a trial", "2031-03-18", "${{ any.timestamp }}"],
  ["the start of a week, on that very day", "2031-03-04T00:00:00+00:00", "${{ any.timestamp }}"],
  ["a date that a request sent", "2031-04-01", "2031-04-01"],
  ["a birthday", "1990-05-06", "1990-05-06"],
])("pins %s so that it holds tomorrow", (_, day, pinned) => {
  expect(pin([added({ day })]).effects.db.t.added).toEqual([{ day: pinned }]);
});

it("pins what changed in a long document, and holds the rest to be unchanged", () => {
  const doc = { theme: "dark", about: "x".repeat(200), mail: { weekly: true, daily: true } };
  const change = (after: object) => [row("changed", { doc: after }, { before: { doc } })];
  const recorded = pin(change({ ...doc, mail: { weekly: false, daily: true } }));
  expect(recorded.effects.db.t.changed).toEqual([{ doc: [{ mail: { weekly: true } }, { mail: { weekly: false } }] }]);
  expect(differences(recorded, change({ ...doc, mail: { weekly: false } }))).toEqual([
    "doc.mail.daily: true, unchanged → undefined",
  ]);
  expect(differences(recorded, change({ ...doc, mail: { weekly: false, daily: true }, lang: "en" }))).toEqual([]);
});

it("makes nothing of the order of columns, which a service that adds them at once leaves to chance", () => {
  const [a, b] = [added({ x: 1, y: 2, p: null, q: null }), added({ q: null, y: 2, p: null, x: 1 })];
  expect([signatureOf(a, now), pin([a])]).toEqual([signatureOf(b, now), pin([b])]);
});
