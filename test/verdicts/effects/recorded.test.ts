/** A recording names all that a step does, so whatever is missing, extra or otherwise is a difference. */
import { describe, expect, test } from "vitest";
import { signatureOf } from "../../../src/effects/places.js";
import { added, called, changed, fromNow, NOW, removed, times } from "../support.js";
import { judged, told } from "./support.js";

const replay = (effects: object, all: unknown[], more = {}, setting = {}) =>
  judged({ recorded: { effects, ...more } }, all, setting);
const differences = (...args: Parameters<typeof replay>) => told(replay(...args).differences);
const row = (n: number, more = {}) => added("t", { n, ...more });
const rows = (pins: unknown, kind = "added") => ({ db: { t: { [kind]: pins } } });

describe("rows that are listed", () => {
  const pins = [
    { n: 1, m: 1 },
    { n: 2, m: 2 },
  ];

  test.each([
    ["come in any order", pins, [row(2, { m: 2 }), row(1, { m: 1 })], []],
    ["are paired so that all fit", [{ n: "${{ any.number }}" }, { n: 1 }], [row(1), row(2)], []],
    ["may stand as one", [{ n: 1 }, { n: 1 }], [{ ...row(1), count: 2 }], []],
    ["are each missed", [{ n: 1 }, { n: 1 }], [row(1)], ["t added: { n: 1 } → -"]],
    ["allow no other", [{ n: 1 }], [row(2), row(1)], ["t added: - → { n: 2 }"]],
    ["allow no other kind", [], [removed("t")], ["t removed: - → { n: 1 }"]],
    ["allow no other table", [], [added("u")], ["u added: - → { n: 1 }"]],
    [
      "are each held against the nearest",
      pins,
      [row(2, { m: 9 }), row(1, { m: 8 })],
      ["t added m: 1 → 8", "t added m: 2 → 9"],
    ],
    [
      "leave the farthest over",
      [pins[0]],
      [row(7, { m: 7 }), row(1, { m: 8 })],
      ["t added m: 1 → 8", "t added: - → { n: 7, m: 7 }"],
    ],
    ["have each column", [{ n: 1, m: 1 }], [row(1)], ["t added m: 1 → -"]],
    ["have five extra ones listed", [], times(5, () => row(1)), times(5, () => "t added: - → { n: 1 }")],
    ["have more counted", [], times(6, () => row(1)), ["t added: - → 6 rows, such as { n: 1 }"]],
    ["likewise beside a pin", [{ n: 1 }], times(7, () => row(1)), ["t added: 1 row → 7 rows, such as { n: 1 }"]],
  ])("%s", (_, pinned, all, expected) => {
    expect(differences(rows(pinned), all)).toEqual(expected);
  });

  test("very many that all differ are still each reported", () => {
    const many = times(51, (n) => ({ n }));
    expect(
      differences(
        rows(many),
        times(51, (n) => row(n + 100)),
      ),
    ).toHaveLength(51);
  });

  test("a new column is noted, unless it has nothing to tell", () => {
    const more = { note: "a", unset: null, id: 4, at: fromNow(0), state: "new" };
    const verdict = replay(rows([{ n: 1 }]), [added("t", { n: 1, ...more }, { state: { default: "new" } })]);
    expect([verdict.differences, told(verdict.additions), verdict.unrepeated]).toEqual([
      [],
      ['t added note: - → "a"'],
      [],
    ]);
  });

  test("a removed row is known by what is pinned of it", () => {
    expect(replay(rows([{ n: 1 }], "removed"), [removed("t", { n: 1, m: 1 })])).toMatchObject({
      differences: [],
      additions: [],
    });
  });
});

describe("a changed row", () => {
  const doc = (before: object, after: object) => changed("t", { doc: before }, { doc: after });

  test.each([
    ["is as pinned", { n: [1, 2] }, changed("t", { n: 1 }, { n: 2, m: 0 }), []],
    ["moves as far from elsewhere", { n: [0.1, 0.3] }, changed("t", { n: 5 }, { n: 5.2 }), []],
    ["moves further", { n: [1, 2] }, changed("t", { n: 0 }, { n: 2 }), ["t changed n: [1,2] → [0,2]"]],
    [
      "moves as far from nothing",
      { n: [1, 2] },
      changed("t", { n: null }, { n: 1 }),
      ["t changed n: [1,2] → [null,1]"],
    ],
    ["moves as far to nothing", { n: [2, 1] }, changed("t", { n: 1 }, { n: null }), ["t changed n: [2,1] → [1,null]"]],
    [
      "gets another word",
      { n: ["a", "b"] },
      changed("t", { n: "a" }, { n: "c" }),
      ['t changed n: ["a","b"] → ["a","c"]'],
    ],
    [
      "changes another column too",
      { n: [1, 2] },
      changed("t", { n: 1, m: 1 }, { n: 2, m: 2 }),
      ["t changed m: (unchanged) → [1,2]"],
    ],
    ["loses its document", { doc: [{ a: 1 }, null] }, changed("t", { doc: { a: 1 } }, { doc: null }), []],
    ["is touched besides", { n: [1, 2] }, changed("t", { n: 1, at: fromNow(-9) }, { n: 2, at: fromNow(0) }), []],
    [
      "keeps a pinned column",
      { n: [1, 2], m: [1, 2] },
      changed("t", { n: 1 }, { n: 2, m: 2 }),
      ["t changed m: [1,2] → (unchanged)"],
    ],
    ["lacks a pinned column", { n: [1, 2], m: [1, 2] }, changed("t", { n: 1 }, { n: 2 }), ["t changed m: [1,2] → -"]],
    ["holds a list that is no pair", { n: [1, 2], m: [1, 2, 3] }, changed("t", { n: 1 }, { n: 2, m: [1, 2, 3] }), []],
    ["differs within a document", { doc: [{ a: 1 }, { a: 2 }] }, doc({ a: 1 }, { a: 3 }), ["t changed doc.a: 2 → 3"]],
    [
      "changes other members of it",
      { doc: [{ a: 1 }, { a: 2 }] },
      doc({ a: 1, b: 1, c: 1, d: 1 }, { a: 2, c: 2, d: 1, e: 1 }),
      ["t changed doc.b: 1, unchanged → -", "t changed doc.c: 1, unchanged → 2"],
    ],
  ])("that %s", (_, pin, effect, expected) => {
    expect(differences(rows([pin], "changed"), [effect])).toEqual(expected);
  });

  test("has to be the one that `keys` names", () => {
    const effect = changed("t", { n: 1 }, { id: 4, n: 2 });
    expect(differences(rows([{ n: [1, 2] }], "changed"), [effect], { keys: { "db.t": [{ id: 3 }] } })).toEqual([
      "t changed id: 3 → 4",
    ]);
  });

  test("is no pair in a row that is added", () => {
    expect(differences(rows([{ n: [1, 2] }]), [row([1, 2])])).toEqual([]);
  });
});

describe("rows that are counted", () => {
  const summary = { count: 3, columns: ["n"], each: { n: 1 } };
  const bump = (before: object) => ({ ...changed("t", before, { n: 1, m: 1 }), count: 3 });

  test.each([
    ["as many", rows(summary), times(3, () => row(1)), []],
    ["fewer", rows(summary), [row(1)], ["t added: 3 rows → 1 row"]],
    ["more", rows(summary), [{ ...row(1), count: 4 }], ["t added: 3 rows → 4 rows"]],
    ["none", rows(summary), [], ["t added: 3 rows → -"]],
    ["other values, of which the first is told", rows(summary), [row(1), row(2), row(3)], ["t added n: 1 → 2"]],
    ["a column that some set", rows({ count: 2, columns: ["n"] }), [row(null), row(1)], []],
    [
      "a column that none sets",
      rows({ count: 1, columns: ["n"] }),
      [row(null)],
      ["t added n: (set) → (not set in any row)"],
    ],
    [
      "a column that is gone",
      rows({ count: 1, columns: ["m"] }),
      [row(null)],
      ["t added m: (set) → (not set in any row)"],
    ],
    [
      "a column with a default",
      rows({ count: 1, columns: ["n"] }),
      [added("t", { m: null, n: null }, { n: { default: 0 } })],
      [],
    ],
    ["a count alone", rows({ count: 3 }, "changed"), [bump({ n: 0 })], []],
    [
      "another column that changes",
      rows({ count: 3, columns: ["n"] }, "changed"),
      [bump({ m: 0 })],
      ["t changed m: (unchanged) → [0,1]", "t changed n: (set) → (not set in any row)"],
    ],
  ])("%s", (_, pinned, all, expected) => {
    expect(differences(pinned, all)).toEqual(expected);
  });
});

describe("calls", () => {
  const charge = (json = { amount: 5 }) => called("POST /charges", json);
  const PIN = charge().call;
  const form = (fields: object) => ({ ...charge(), call: { request: "POST /charges", form: fields } });

  test.each([
    ["as pinned", [PIN], [charge()], []],
    ["another amount", [PIN], [charge({ amount: 6 })], ["POST /charges call json.amount: 5 → 6"]],
    ["an amount as text", [PIN], [charge({ amount: "5" })], ['POST /charges call json.amount: 5 → "5"']],
    ["the same in a form", [form({ amount: 5 }).call], [form({ amount: "5" })], []],
    [
      "another in a form",
      [form({ amount: 5 }).call],
      [form({ amount: "6" })],
      ['POST /charges call form.amount: 5 → "6"'],
    ],
    ["a captured id as text", [charge({ id: "${{ vars.id }}" }).call], [charge({ id: "7" })], []],
    [
      "a new query",
      [{ request: "POST /a" }],
      [called("POST /a?b=1")],
      ['POST /a call request: "POST /a" → "POST /a?b=1"'],
    ],
    ["missing", [{ request: "POST /a" }], [], ['POST /a call: { request: "POST /a" } → -']],
    [
      "extra, each by itself",
      [],
      times(6, () => called("POST /a/1")),
      times(6, () => 'POST /a/* call: - → { request: "POST /a/1" }'),
    ],
    [
      "counted, beside a listed one",
      [{ ...PIN, count: 2 }, { request: "POST /a" }],
      [charge(), called("POST /a"), charge({ amount: 5, password: "hunter22" })],
      [],
    ],
    ["miscounted", [{ ...PIN, count: 2 }], [charge()], ["POST /charges call: 2 calls → 1 call"]],
    [
      "counted, with another amount",
      [{ ...PIN, count: 2 }],
      [charge(), charge({ amount: 6 })],
      ["POST /charges call json.amount: 5 → 6"],
    ],
    [
      "with a new password",
      [PIN],
      [charge({ amount: 5, password: "hunter22" })],
      ["POST /charges call json.password: - → (a password, or its hash)"],
    ],
    [
      "with one that is pinned",
      [charge({ password: "${{ any.string }}" }).call],
      [charge({ password: "hunter22" })],
      [],
    ],
    [
      "with one within any value",
      [charge({ user: "${{ any.value }}" }).call],
      [charge({ user: { password: "hunter22" } })],
      [],
    ],
  ])("%s", (_, payments, all, expected) => {
    expect(differences({ payments }, all)).toEqual(expected);
  });

  test.each([
    [PIN, charge({ amount: 5, note: "a" }), 'POST /charges call json.note: - → "a"'],
    [{ request: PIN.request }, charge(), "POST /charges call json: - → { amount: 5 }"],
  ])("a new field is only noted: %j", (pin, call, note) => {
    const verdict = replay({ payments: [pin] }, [call]);
    expect([verdict.differences, told(verdict.additions)]).toEqual([[], [note]]);
  });
});

describe("what the service also does unasked", () => {
  const beat = added("t", { kind: "beat", n: 1 });
  const order = added("t", { kind: "order", n: 1 });
  const setting = () => ({ background: [signatureOf(beat, NOW), signatureOf(added("u"), NOW)] });

  test.each([
    ["is not extra", [], [beat], []],
    ["may be what is pinned", [beat.row], [beat, beat], []],
    ["even where another row differs", [{ ...order.row, n: 2 }, beat.row], [beat, order], ["t added n: 2 → 1"]],
    ["stands for nothing else", [order.row], [beat], ['t added: { kind: "order", n: 1 } → -']],
    ["is paired so that all fit", [{ kind: "${{ any.string }}", n: 1 }, order.row], [order, beat, beat], []],
    [
      "hides no second row like a pinned one",
      [order.row],
      [order, order, beat],
      ['t added: - → { kind: "order", n: 1 }'],
    ],
    ["hides no other row in its table", [], [beat, order], ['t added: - → { kind: "order", n: 1 }']],
    ["hides none by taking its pin", [beat.row], [beat, order], ['t added kind: "beat" → "order"']],
    ["may make up a count", { count: 2, columns: ["kind", "n"] }, [beat, beat, beat], []],
  ])("%s", (_, pinned, all, expected) => {
    expect(differences(rows(pinned), all, {}, setting())).toEqual(expected);
  });

  test("is named", () => {
    expect(replay({}, [beat, beat, added("v")], {}, setting()).background).toEqual(["db.t"]);
  });

  test("a row that is only touched is not extra either", () => {
    expect(differences({}, [changed("t", { at: fromNow(-9) }, { at: fromNow(0) })])).toEqual([]);
  });
});

test("a dependency that was not read is not compared, and one that is gone has lost all", () => {
  expect(differences({ ...rows([{ n: 1 }]), old: [{ request: "POST /a" }] }, [], {}, { read: ["cache"] })).toEqual([
    'POST /a call: { request: "POST /a" } → -',
  ]);
});

test("a recording with no effects compares none", () => {
  expect(judged({ recorded: {} }, [row(1)]).differences).toEqual([]);
  expect(judged({}, [row(1)]).differences).toEqual([]);
});

test("a secret column is not shown where it differs", () => {
  const effect = changed("t", { n: 1, password: "old" }, { n: 2, password: "new" });
  const hidden = '["[hidden]","[hidden]"]';
  expect(differences(rows([{ n: [1, 2] }], "changed"), [effect])).toEqual([
    `t changed password: (unchanged) → ${hidden}`,
  ]);
  expect(differences(rows([{ n: [1, 2], password: ["a", "b"] }], "changed"), [effect])).toEqual([
    `t changed password: ${hidden} → ${hidden}`,
  ]);
});

test("a column that is gone is missed, even where any value would do", () => {
  expect(differences(rows([{ m: "${{ any.value }}" }]), [row(1)])).toHaveLength(1);
});
