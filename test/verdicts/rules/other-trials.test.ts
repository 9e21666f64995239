/** From proven races, strangers, shutdowns and second deliveries to findings. */
import { describe, expect, test } from "vitest";
import { atOnce } from "../explore/race-support.js";
import { added, answer, called, changed, exchange, mailed, NOW, removed, request, run, SHOP } from "../support.js";
import { explored, found, noted, proving, staked } from "./support.js";

describe("race", () => {
  const [a, b] = [request("POST /a"), request("POST /b")];
  const proof = (steps: unknown[], symptom = {}, more = {}, lead = 0) => ({
    pair: { steps, lead },
    run: atOnce([[], 201, 500], { log: ["boom"], ...more }),
    symptom: { kind: "effects", isMild: false, atStake: ["db.a"], missing: [], extra: [added("a")], ...symptom },
    serial: [],
  });
  const racing = (...proofs: object[]) => explored(a, proving("race", ...proofs));

  test.each([
    [{ kind: "effects" }, "they get 201 and 500, and db.a has a row too many", undefined],
    [{ kind: "both-won" }, "they get 201 and 500: both win, where in turn only the first does", undefined],
    [{ kind: "same-value" }, "both are given the same db.a", undefined],
    [{ kind: "loser-fails" }, "the data stays right, but they get 201 and 500", ["boom"]],
    [{ kind: "deadlock" }, "they deadlock, and they get 201 and 500", ["boom"]],
    [{ kind: "no-answer" }, "they get 201 and 500", ["boom"]],
    [{ kind: "crash" }, "the service exited", ["boom"]],
  ])("tells of %j", (symptom, words, log) => {
    const [finding] = found(racing(proof([a, a], symptom, { crash: { description: "exited" } })));
    expect(finding.message).toBe(`When POST /a is about to send COMMIT to db and a second one comes, ${words}.`);
    expect([finding.rule, finding.route, finding.log]).toEqual(["race", "POST /a", log]);
  });

  test.each([
    [
      proof([a, { ...a }], {}, {}, 2),
      "When there is room for just one more, POST /a is about to send COMMIT to db and another POST /a comes",
    ],
    [
      proof([a, b], {}, { hold: { side: 1, dependency: "db", call: "COMMIT" } }),
      "When POST /b is about to send COMMIT to db and POST /a comes, they get 500 and 201",
    ],
  ])("tells who was held: %#", (one, words) => {
    expect(found(racing(one))[0].message).toContain(words);
  });

  test.each([
    ["stranger", "and another user's comes", false],
    ["sibling", "and another POST /a comes", false],
    ["fewer", "and one with a field more comes", true],
  ])("tells of a rival that is in no drill: %s", (twin, words, isAboutColumns) => {
    const [{ message, next }] = found(racing({ ...proof([]), pair: { steps: [a, { ...a }], lead: 0, twin } }));
    expect(message).toContain(words);
    expect(next?.includes("only the columns") ?? false).toBe(isAboutColumns);
  });

  test("wrong data speaks before two successes", () => {
    const [{ message }] = found(racing(proof([a, a], { kind: "both-won" }), proof([a, a])));
    expect(message).toContain("has a row too many");
  });

  const c = request("POST /c");
  const ALONE = "error race: db.a";
  test.each([
    [
      "a route speaks for its pairs on the same tables",
      [proof([a, b]), proof([a, a])],
      ["error race: db.a; db.a beside POST /b"],
    ],
    [
      "not for one with more at stake",
      [proof([a, a]), proof([a, b], { atStake: ["db.a", "db.b"] })],
      [ALONE, "error race: db.a beside POST /b; db.b beside POST /b"],
    ],
    [
      "not for a graver one",
      [proof([a, a], { isMild: true }), proof([a, b])],
      ["warning race: db.a", "error race: db.a beside POST /b"],
    ],
    ["not for others' pairs", [proof([a, a]), proof([b, c])], [ALONE, "error race: db.a beside POST /c"]],
    ["a pair is one in either order", [proof([a, b]), proof([b, a])], ["error race: db.a beside POST /b"]],
    [
      "two pairs are two",
      [proof([a, b]), proof([a, c])],
      ["error race: db.a beside POST /b", "error race: db.a beside POST /c"],
    ],
  ])("%s", (_, proofs, expected) => {
    expect(staked(racing(...proofs))).toEqual(expected);
  });

  test("is one finding across requests, but each `together` step has its own", () => {
    const count = (only: object) =>
      found(["POST /a?1", "POST /a?2"].map((line) => explored(line, proving("race", proof([a, a])), only))).length;
    expect([count({}), count({ onlyRace: {} })]).toEqual([1, 2]);
  });

  test("shows the effects that are wrong, and advice for its kind", () => {
    expect(found(racing(proof([a, a])))[0].diff).toEqual(["+ db.a added: { n: 1 }"]);
    expect(found(racing(proof([a, a], { kind: "deadlock" })))[0].next).toContain("same order");
  });

  test("comes with its replay, unless it is from one", () => {
    const replays = [{}, { onlyRace: {} }].map(
      (only) => found(explored(a, proving("race", proof([a, a])), only), { replayOf: () => "again" })[0].replay,
    );
    expect(replays).toEqual(["again", undefined]);
  });
});

describe("owner-unchecked", () => {
  const proof = (effects: unknown[], more = {}, isShown = false) => ({
    exchange: exchange("GET /a"),
    now: NOW,
    harm: { effects, isShown },
    isNaming: true,
    isPublic: false,
    ...more,
  });
  const edit = changed("notes", { n: 1 }, { n: 2 });
  const sending = (...proofs: object[]) => explored("PUT /notes/1", proving("stranger", ...proofs));

  test.each([
    [proof([], {}, true), "gets 200 with the owner's data.", "error", ["the owner's answer"]],
    [proof([]), "gets 200, as the owner does.", "error", ["the owner's answer"]],
    [proof([edit]), "gets 200, and changes db.notes.", "error", ["db.notes"]],
    [
      proof([edit], { isPublic: true }, true),
      "gets 200, and changes db.notes. So does a caller who is not signed in.",
      "error",
      ["db.notes", "the owner's answer", "with nobody signed in"],
    ],
    [proof([edit], { isNaming: false }), "gets 200, and changes db.notes.", "warning", ["db.notes"]],
    [proof([edit, removed("notes")], { isNaming: false }), "gets 200, and changes db.notes.", "error", ["db.notes"]],
  ])("tells the harm: %#", (one, words, severity, atStake) => {
    const message = `A stranger who sends PUT /notes/* ${words}`;
    expect(found(sending(one))).toMatchObject([{ rule: "owner-unchecked", message, severity, atStake }]);
  });

  test("shows what the stranger got and did", () => {
    expect(found(sending(proof([edit])))).toMatchObject([
      { detail: ["The stranger: GET /a → 200 fine"], diff: ["+ db.notes changed: { n: [1,2] }"] },
    ]);
  });

  test.each([
    [{ after: ["POST /shops"] }, ", after POST /shops, gets", false],
    [{ after: ["POST /albums"], owns: ["album"] }, ", after POST /albums and with its own album, gets", true],
  ])("tells what the stranger did first: %j", (more, words, isNested) => {
    const [{ message, next }] = found(sending(proof([edit], more)));
    expect(message).toContain(`PUT /notes/*${words}`);
    expect(next?.includes("by both ids") ?? false).toBe(isNested);
  });

  test("a lesser case hides no graver one on its route", () => {
    expect(found(sending(proof([edit], { isNaming: false }), proof([]))).map(({ severity }) => severity)).toEqual([
      "warning",
      "error",
    ]);
  });

  test.each([
    ["its rows are kept from the stranger elsewhere", ["notes"], {}, true],
    ["only some of them are", ["notes", "news"], {}, false],
    ["its tables are not known", [], {}, false],
    ["that read was no refusal", ["notes"], { isKeptOut: false }, false],
    ["that read was undecided", ["notes"], { verdict: { kind: "undecided" } }, false],
  ])("a list is surely the owner's only if %s", (_, tables, more, isSure) => {
    const kept = (line: string, table: string) =>
      explored(line, {
        others: [{ kind: "stranger", verdict: { kind: "passed" }, tables: [table], isKeptOut: true, ...more }],
      });
    const list = explored("GET /notes", {
      others: [{ kind: "stranger", tables, proof: proof([], { isNaming: false }, true) }],
    });
    const [{ severity, message }] = found([kept("GET /carts/1", "carts"), kept("GET /notes/1", "notes"), list]);
    expect([severity, message.includes("GET /notes/* keeps the same rows")]).toEqual([
      isSure ? "error" : "warning",
      isSure,
    ]);
  });

  const config = { ...SHOP, stranger: { headers: { "x-user": "b" } } };
  const signedIn = (line: string, status = 200, more = {}) =>
    explored(line, {
      clean: { ...run(), exchange: exchange(line, answer(status), { request: { headers: [["x-user", "a"]] } }) },
      ...more,
    });
  const tried = signedIn("GET /notes/1", 200, { others: [{ kind: "race" }, { kind: "stranger" }] });

  test.each([
    [[explored("GET /a")], SHOP, "the config has no `stranger`"],
    [[explored("GET /a", proving("race"))], config, "no signed-in request names or lists"],
    [[tried, signedIn("GET /carts/1", 200, proving("race"))], config, "not tried on GET /carts/*:"],
    [
      [signedIn("GET /notes/1", 200, { others: [{ kind: "stranger", untried: "no shop" }] })],
      config,
      "not tried in full on GET /notes/*: no shop.",
    ],
    [[tried, signedIn("GET /carts"), signedIn("GET /carts/1", 404), explored("GET /news/1")], config, undefined],
    [[explored("GET /a", {}, { only: {} }), explored("GET /a", {}, { onlyRace: {} })], SHOP, undefined],
  ])("what was not tried is noted: %#", (seen, own, words) => {
    expect(noted(seen, { config: own })).toEqual(words ? [expect.stringContaining(words)] : []);
  });
});

describe("no-drain", () => {
  const held = { dependency: "db", call: "COMMIT", nth: 1 };
  const proof = (more = {}) => ({
    subject: "The service",
    held,
    exchange: exchange("POST /a"),
    isAnswerLost: false,
    missing: [added("b")],
    log: ["1", "2", "3", "4", "5"],
    now: NOW,
    ...more,
  });
  const draining = (...proofs: object[]) => explored("POST /a", proving("drain", ...proofs));

  test("is one finding for each process, led by a lost answer", () => {
    const job = proof({ subject: 'Worker "mailer"', held: { ...held, worker: "mailer" }, earlyExit: "exited" });
    const [service, worker, ...rest] = found(draining(proof(), proof({ isAnswerLost: true }), job));
    expect(service).toMatchObject({
      rule: "no-drain",
      atStake: ["an answer", "db.b"],
      message: expect.stringContaining("POST /a loses its answer."),
    });
    expect(service.detail.slice(1, -1)).toEqual(["2", "3", "4", "5"]);
    expect(worker).toMatchObject({
      atStake: ["a job of mailer"],
      message: expect.stringContaining("loses its effects on db.b."),
      diff: ["- db.b added: { n: 1 }"],
    });
    expect([worker.detail[1], worker.next.includes("stop taking jobs"), rest]).toEqual([
      'Worker "mailer" exited without waiting for it.',
      true,
      [],
    ]);
  });
});

test.each([
  [[added("credits")], "error", "db.credits"],
  [[called("POST /charges")], "error", "payments.POST /charges"],
  [[added("catalog")], "error", "db.catalog"],
  [[added("event_tickets")], "error", "db.event_tickets"],
  [[added("audit_log"), added("credits")], "error", "db.audit_log"],
  [["log", "stripe_event", "audits", "deliveries"].map((table) => added(table)), "warning", "db.audits"],
  [[mailed("Paid")], "warning", "mail.messages"],
  [[], "warning", "its answer"],
])("a second delivery is grave unless it only adds a record or a mail: %#", (repeated, severity, place) => {
  const [finding] = found(
    explored("POST /hook", proving("redelivery", { exchanges: [exchange("POST /hook")], repeated, now: NOW })),
  );
  expect([finding.rule, finding.severity, finding.atStake[0]]).toEqual([
    "duplicate-effect",
    severity,
    `${place} on a second delivery`,
  ]);
  expect(finding.message).toMatch(repeated.length > 0 ? /twice\.$/ : /fails the second time/);
});
