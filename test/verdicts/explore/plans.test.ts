/** Which calls are failed, and which are held at a SIGTERM. */
import { describe, expect, test } from "vitest";
import { callToHold, chooseToDrain, jobCallsToHold, lacking } from "../../../src/explore/drain.js";
import { A_WORKERS, planTrials } from "../../../src/explore/plan-trials.js";
import { added, answer, callTo, run, SHOP, sql, times } from "../support.js";

describe("the trials of a request", () => {
  function planner(config = SHOP) {
    const seen = new Set<string>();
    const isFirst = (...what: string[]) => seen.size < seen.add(String(what)).size;
    return (calls: unknown[], route = "POST /a") => planTrials(route, calls, config, isFirst);
  }
  const named = (trials) => trials.map(({ fault }) => `${fault.call} ${fault.way}`);
  const hung = (trials) => named(trials.filter(({ fault }) => fault.way === "hang"));
  const repeated = (trials) => named(trials.filter(({ isRepeated }) => isRepeated));
  const [read, write, charge] = [sql("SELECT 1"), sql("UPDATE a SET n = 1"), callTo("payments", "POST /charges")];

  test("fail each call in each way, in the order of the calls", () => {
    const trials = planner()([
      { ...charge, afterReplyMs: -9 },
      { ...write, afterReplyMs: 2 },
    ]);
    expect(named(trials)).toEqual([
      ...["error", "cut", "lost", "hang"].map((way) => `POST /charges ${way}`),
      ...["error", "cut", "lost"].map((way) => `UPDATE a ${way}`),
    ]);
    expect(trials.filter(({ whyNot }) => whyNot)).toEqual([]);
  });

  test("hang a store once in all, and an upstream once for each route and call", () => {
    const plan = planner();
    expect(hung(plan([read, write, charge, charge]))).toEqual([
      "SELECT hang",
      "POST /charges hang",
      "POST /charges hang",
    ]);
    expect(hung(plan([write, charge]))).toEqual([]);
    expect(hung(plan([write, charge], "POST /b"))).toEqual(["POST /charges hang"]);
  });

  test("hang a program even if its run was noticed late", () => {
    const plan = planner({ ...SHOP, dependencies: [{ name: "pdf", type: "command" }] });
    expect(hung(plan([callTo("pdf", "render", { afterReplyMs: 4 })]))).toEqual(["render hang"]);
  });

  test("repeat the first call within a transaction, or else the first", () => {
    const plan = planner();
    const [begin, inside] = [sql("BEGIN"), write].map((call) => ({ ...call, isInTransaction: true }));
    expect(repeated(plan([read, begin, inside, charge]))).toEqual([
      "UPDATE a cut",
      "POST /charges error",
      "POST /charges cut",
    ]);
    expect(repeated(plan([read, begin, inside]))).toEqual([]);
    expect(repeated(plan([read, write]))).toEqual(["SELECT cut"]);
  });

  test("spare what is slow where its rule is off", () => {
    const trials = planner({ ...SHOP, rules: { "no-deadline": "off", "no-recovery": "off" } })([write]);
    expect([...hung(trials), ...repeated(trials)]).toEqual([]);
  });

  test("fail a worker's call, but neither hang nor repeat it", () => {
    const trials = planner()([{ ...write, worker: "mailer", isBackground: true }]);
    expect(trials).toEqual(
      ["error", "cut", "lost"].map((way) => ({
        fault: { dependency: "db", call: "UPDATE a", nth: 1, worker: "mailer", way },
        isRepeated: false,
      })),
    );
  });

  test("leave alone a server that was running already, and a poller's call", () => {
    const foreign = { ...SHOP, dependencies: [{ name: "db", type: "postgres", url: "postgres://localhost/a" }] };
    expect(planner(foreign)([write]).map(({ whyNot }) => whyNot)).toEqual(times(3, () => "firedrill did not start db"));
    expect(planner()([{ ...write, isBackground: true }]).map(({ whyNot }) => whyNot)).toEqual(
      times(3, () => A_WORKERS),
    );
  });

  test("fail the first seven and the last of a loop", () => {
    const trials = planner()([read, ...times(10, (index) => ({ ...write, nth: index + 1 }))]);
    expect(trials.filter(({ fault, whyNot }) => whyNot && fault.way === "cut")).toMatchObject(
      [8, 9].map((nth) => ({ fault: { nth }, whyNot: "the same call was failed 8 times in this request" })),
    );
  });
});

describe("a SIGTERM", () => {
  const canHold = (dependency: string) => dependency !== "rates";
  const [first, rate] = [sql("SELECT 1"), callTo("rates", "GET /usd")];
  const job = (worker: string, dependency = "db") => callTo(dependency, "SET", { worker, isBackground: true });

  test("comes at the first call that the request waits for, and that can be held", () => {
    const calls = [rate, job("a"), sql("SHOW a", { isAwaited: false }), first, sql("COMMIT")];
    expect(callToHold(run([], answer(200), calls), canHold)).toBe(first);
    expect(callToHold(run([], answer(400), calls), canHold)).toBeUndefined();
  });

  test("comes at the first call of each worker", () => {
    const calls = [first, job("a", "rates"), job("a"), job("b"), job("a", "cache")];
    expect(jobCallsToHold(run([], answer(200), calls), canHold)).toEqual([job("a"), job("b")]);
  });

  const [query, charge, late] = [sql("SELECT 2"), callTo("payments", "POST /a"), sql("SELECT 3", { isAwaited: false })];
  const within = (text: string) => sql(text, { isInTransaction: true });

  test.each([
    ["one that needs all that the others do", [[first], [first, query, charge], [first, charge]], [1]],
    [
      "one for each client",
      [
        [first, query],
        [first, charge],
      ],
      [0, 1],
    ],
    [
      "not for a call on a connection that it holds",
      [
        [first, charge],
        [first, within("COMMIT")],
      ],
      [0],
    ],
    [
      "but for one that takes a connection",
      [
        [first, charge],
        [first, within("BEGIN")],
      ],
      [0, 1],
    ],
    [
      "one that works on after the reply",
      [
        [first, query],
        [first, query, late],
      ],
      [1],
    ],
    ["one for each process", [[first], [job("a")], [job("b")], [job("a"), query]], [0, 1, 2]],
    ["not for what a worker needs", [[first], [first, job("a")]], [0]],
    ["one job that needs more than another", [[job("a")], [job("a"), job("a", "cache")]], [1]],
  ])("is tried on the fewest requests: %s", (_, requests, chosen) => {
    const all = requests.map((calls, index) => ({ index, clean: run([], answer(200), calls), held: calls[0] }));
    expect(chooseToDrain(all).map(({ index }) => index)).toEqual(chosen);
  });

  test("is tried on the one with the most to lose", () => {
    const all = [1, 3, 2].map((count) => ({
      clean: run(
        times(count, () => added("a")),
        answer(200),
        [first],
      ),
      held: first,
    }));
    expect(chooseToDrain(all)).toEqual([all[1]]);
  });

  test("loses the steady effects of which there are fewer", () => {
    const [a, b, c, d] = ["a", "b", "c", "d"].map((table) => added(table));
    expect(lacking(run([a, d, d]), run([a, b, c, d]), new Set(["db.c added"]))).toEqual([b]);
  });
});
