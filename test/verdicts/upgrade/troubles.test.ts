/** What went wrong for the base's code on the branch's schema, and which of it is the schema's doing. */
import { describe, expect, test } from "vitest";
import { confirmed, isFelt, troublesIn } from "../../../src/upgrade/troubles.js";
import { indexed, pinned, scan } from "../../queries/support.js";
import { answer, CONFIG, DB_DOWN, exchange, STEP_AT, scenario, step, TASK_AT } from "../../rules/support.js";
import { refusal, trouble } from "./support.js";

const STATUS = { where: "status", wanted: "200", got: "500" };
const LOST = { dependency: "db", place: "users", kind: "added", part: "name", wanted: "a" };

describe("in one run", () => {
  const context = { config: CONFIG, isDropped: (place) => ["db.old", "db.users.old"].includes(place) };
  const sent = (more = {}, status = 200, when = {}) =>
    step(exchange("GET /a", answer(status), { time: 10, ...when }), {}, more);
  const effects = (difference = {}) => ({ effects: { differences: [{ ...LOST, ...difference }] } });
  const found = (steps: unknown[], refusals = [], more = {}) => troublesIn([scenario(steps, more)], refusals, context);

  test.each([
    ["nothing", sent(), false],
    ["another answer", sent({ differences: [STATUS] }), true],
    ["a value that is no longer written", sent(effects()), true],
    ["both", sent({ differences: [STATUS], ...effects() }), true],
    ["a value that a trigger adds", sent(effects({ wanted: undefined })), false],
    ["a column that the branch dropped", sent(effects({ part: "old" })), false],
    ["a table that it dropped", sent(effects({ place: "old" })), false],
  ])("a step shows %s", (_, result, isTrouble) => {
    expect(found([result]).map(isFelt)).toEqual(isTrouble ? [true] : []);
  });

  test("a step has lost an index", () => {
    const SQL = "select a from orders where id = $1";
    const result = step(exchange("GET /a"), { recorded: { queries: pinned(indexed(SQL)) } }, { queries: [scan(SQL)] });
    expect(found([result])).toMatchObject([{ scans: ["public.orders"], request: { step: result.step } }]);
    expect(found([result]).map(isFelt)).toEqual([true]);
  });

  test.each([
    ["swallowed", sent(), [false]],
    ["meant, by a refusal", sent({}, 400), []],
    ["meant, under a fault", sent({}, 200, { faults: DB_DOWN }), []],
    ["meant, by a `fail` step", sent({ failed: {} }), []],
    ["meant, by `needs`", sent({ without: [{}] }), []],
  ])("an error of the database's is %s", (_, result, felt) => {
    expect(found([result], [refusal()]).map(isFelt)).toEqual(felt);
  });

  test("each error is put down to the step that was sent last", () => {
    const steps = (...moments: number[]) => moments.map((time) => sent({}, 200, { time }));
    const scenarios = [scenario(steps(10, 20), { started: 5 }), scenario(steps(40), { started: 30 }, "b")];
    const refusals = [0, 19, 20, 30, 99].map((time) => refusal("no", { time }));
    const all = troublesIn(scenarios, refusals, context);
    expect(all.map(({ place, refusals: own }) => `${place}: ${own.map(({ time }) => time)}`)).toEqual([
      "a 0: 0,19",
      "a 1: 20",
      "b 0: 30,99",
    ]);
  });

  const crash = { subject: "The service", description: "exited" };
  const failure = { message: "It failed.", at: { file: "b" } };

  test.each([
    ["a crash", [sent()], { crash }, [{ place: "a end", mishap: "The service exited.", at: STEP_AT }]],
    ["a crash before any step", [], { crash }, [{ at: TASK_AT, differences: [], effects: [], scans: [] }]],
    [
      "a command that fails",
      [sent(effects())],
      { failure },
      [{ place: "a 0" }, { mishap: "It failed.", at: failure.at }],
    ],
    [
      "a crash that an answer shows",
      [sent(effects()), sent({ differences: [STATUS] })],
      { crash },
      [{ place: "a 0" }, { place: "a 1" }],
    ],
  ])("a scenario ends in %s", (_, steps, more, expected) => {
    expect(found(steps, [], more)).toMatchObject(expected);
    expect(found(steps, [], more).every(isFelt)).toBe(true);
  });
});

describe("over three runs", () => {
  const run = (...troubles) => ({ troubles, refusals: troubles.flatMap(({ refusals }) => refusals) });
  const [failing, erring] = [trouble({ differences: [STATUS] }), trouble({ refusals: [refusal("row 17 is gone")] })];

  test.each([
    ["an answer", failing, trouble({ differences: [{ ...STATUS, got: "404" }] })],
    ["a step", failing, { ...failing, place: "a 1" }],
    ["a field", trouble({ differences: [{ where: "$.a" }] }), trouble({ differences: [{ where: "$.b" }] })],
    ["an effect", trouble({ effects: [LOST] }), trouble({ effects: [{ ...LOST, part: "age" }] })],
    ["a scan", trouble({ scans: ["a"] }), trouble({ scans: ["b"] })],
    ["a mishap", trouble({ mishap: "exited" }), trouble()],
    ["an error", erring, trouble({ refusals: [refusal("no such table")] })],
  ])("%s counts if it comes twice, and not on the base's schema", (_, one, other) => {
    expect(confirmed(run(one), run(one), run(other))).toEqual([one]);
    expect(confirmed(run(one), run(other), run())).toEqual([]);
    expect(confirmed(run(one), run(one), run(one))).toEqual([]);
  });

  test("a field may hold another value each time, and an error another number at another step", () => {
    const field = (got: string) => trouble({ differences: [{ where: "$.a", got }] });
    expect(confirmed(run(field("1")), run(field("2")), run())).toHaveLength(1);
    expect(confirmed(run(erring), { troubles: [], refusals: [refusal("row 5 is gone")] }, run())).toEqual([erring]);
  });

  test("what the base shows too is taken out of a trouble", () => {
    const both = { ...failing, scans: ["a"], mishap: "exited", refusals: erring.refusals };
    expect(confirmed(run(both), run(both), run({ ...failing, refusals: erring.refusals }))).toEqual([
      { ...both, refusals: [] },
    ]);
    expect(confirmed(run(both), run(both), run({ ...both, refusals: [] }))).toEqual([erring]);
  });

  test.each([
    ["an answer", failing, ["a 0", "c 0"]],
    ["a mishap", trouble({ mishap: "exited" }), ["a 0", "c 0"]],
    ["nothing", trouble({ scans: ["a"] }), ["a 0", "b 0", "c 0"]],
  ])("once %s has cut a scenario short, a later one needs an error of its own", (_, first, places) => {
    const all = run(first, trouble({ place: "b 0", scans: ["a"] }), { ...erring, place: "c 0" });
    expect(confirmed(all, all, run()).map(({ place }) => place)).toEqual(places);
  });
});
