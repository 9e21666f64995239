import { describe, expect, test } from "vitest";
import { Redactor } from "../../src/core/redactor.js";
import { RULES } from "../../src/core/rules.js";
import { flaky } from "../../src/rules/flaky.js";
import { notesOn } from "../../src/rules/notes.js";
import { showExchange } from "../../src/rules/show.js";
import {
  answer,
  CONFIG,
  DB_DOWN,
  evidence,
  exchange,
  findings,
  RESET,
  rulesOf,
  STEP_AT,
  said,
  scenario,
  step,
} from "./support.js";

const differing = (differences, pins = {}) => step(exchange("GET /a"), pins, { differences });
const at = (...places) => places.map((where) => ({ where, wanted: "1", got: "2" }));
const redactor = new Redactor();
redactor.add("API_KEY", "s3cret-value");

describe("mismatch", () => {
  test("leads with a wrong status, and shows the answer", () => {
    const sent = exchange("GET /a", answer(404, "no\n  such"), { faults: DB_DOWN });
    const differences = [
      { where: "$.id", wanted: "a\nb", hint: "A hint." },
      { where: "status", wanted: "200", got: "404" },
    ];
    expect(findings(scenario([step(exchange("GET /b")), step(sent, {}, { differences })]))).toEqual([
      {
        rule: "mismatch",
        route: "GET /a",
        atStake: ["$.id is missing while db is down", "status is 404, not 200 while db is down"],
        severity: "error",
        message: "GET /a got 404, not 200 while db is down.",
        next: RULES.mismatch.fix,
        scenario: "a",
        dependency: "db",
        fault: "down",
        ...STEP_AT,
        diff: ["- $.id: a\\nb", "+ $.id: (missing)", "- status: 200", "+ status: 404"],
        detail: ["GET /a → 404 no such", "A hint."],
      },
    ]);
  });

  test.each([
    [at("$.a", "$.a"), "$.a"],
    [at("$.a", "$.b"), "$.a and $.b"],
    [at("$.a", "$.b", "$.c"), "$.a, $.b and 1 more place"],
  ])("lists the places (%#)", (differences, places) => {
    expect(said(scenario([differing(differences)]))).toEqual([`error mismatch: GET /a differs in ${places}.`]);
  });

  test("shows fifty differences, and counts the rest", () => {
    const diffOf = (count) => findings(scenario([differing(at(...Array(count).fill("$.a")))]))[0].diff;
    expect(diffOf(50)).toHaveLength(100);
    expect(diffOf(51).slice(99)).toEqual(["+ $.a: 2", "  and 1 more"]);
  });

  test("does not offer to record over an `expect`", () => {
    expect(findings(scenario([differing(at("$.a"), { expect: {} })]))[0].next).toContain("`record` will not change it");
  });

  test("reports a command that failed", () => {
    const failure = { at: STEP_AT, message: "The command exited with code 1.", output: ["no such table"] };
    expect(findings(scenario([], { failure }))).toMatchObject([
      { rule: "mismatch", message: failure.message, detail: failure.output },
    ]);
  });

  test("is order-dependent where the scenario passes after its neighbours", () => {
    const message = '"a" passes after "x" and "y", and fails alone: GET /a differs in $.a.';
    expect(findings(scenario([differing(at("$.a"))], { passesAfter: ["x", "y"] }))).toMatchObject([
      { rule: "order-dependent", severity: "error", ...STEP_AT, message, next: RULES["order-dependent"].fix },
    ]);
  });

  test("is found where `names` gets one body for two dependencies", () => {
    const naming = (name, text, faults = { [name]: { kind: "down" } }, line = "GET /a") =>
      step(exchange(line, answer(503, text), { faults }), { expect: { names: [name] } });
    const db = naming("db", "db or cache");
    expect(said(scenario([db, naming("cache", "db or cache")]))).toEqual([
      "error mismatch: GET /a gives the same body when cache fails, so it does not name db.",
      "error mismatch: GET /a gives the same body when db fails, so it does not name cache.",
    ]);
    expect(findings(scenario([db, naming("cache", "db or cache")]))[0]).toMatchObject({ dependency: "db", ...STEP_AT });
    const failed = { ...naming("cache", "db or cache"), differences: at("names") };
    expect(said(scenario([db, failed]))).toEqual(["error mismatch: GET /a differs in names while cache is down."]);
    const others = [
      naming("cache", "cache"),
      naming("cache", "db or cache", {}),
      naming("cache", "db or cache", { ...DB_DOWN, cache: { kind: "down" } }),
      naming("cache", "db or cache", undefined, "GET /b"),
      step(naming("cache", "db or cache").exchange),
    ];
    for (const other of others) expect(said(scenario([db, other]))).toEqual([]);
  });
});

test("flaky says where two fresh runs differ", () => {
  const result = step(exchange("GET /a"));
  expect(flaky(scenario([result]), result, at("status"), redactor)).toMatchObject({
    rule: "flaky",
    message: "GET /a differs in status between two fresh runs.",
    diff: ["- status: 1", "+ status: 2"],
    at: STEP_AT,
  });
});

describe("secret-leak", () => {
  const leaks = (got) => findings(scenario([step(exchange("GET /a", got))]), { redactor });

  test.each([
    ["a body", answer(200, { key: "s3cret-value" })],
    ["a header", answer(200, "", [["x-key", "s3cret-value"]])],
    ["base64", answer(200, btoa("user:s3cret-value"))],
    ["bytes that are not text", answer(200, Buffer.from("\xff s3cret-value", "latin1"))],
    ["the place where a long body is cut", answer(200, `${"x".repeat(392)}s3cret-value`)],
  ])("is found in %s, and not repeated", (_, got) => {
    expect(leaks(got)).toMatchObject([
      { rule: "secret-leak", severity: "error", message: "The answer to GET /a holds API_KEY." },
    ]);
    expect(JSON.stringify(leaks(got))).not.toContain("s3cr");
  });

  test("is not found in a part of the secret", () => {
    expect(leaks(answer(200, "s3cret"))).toEqual([]);
  });
});

describe("contract", () => {
  const SPEC_AT = { file: "api.yaml", line: 9 };
  const contract = (severity, documented = []) => ({
    documents: ({ path }) => documented.includes(path),
    check: ({ request }) => [{ message: request.path, severity, at: SPEC_AT }],
  });

  test.each(["error", "warning"])("passes on an %s at the document's line", (severity) => {
    expect(findings(scenario([step(exchange("GET /a"))]), { contract: contract(severity) })).toMatchObject([
      { rule: "contract", severity, ...SPEC_AT, detail: ["GET /a → 200 fine", "Sent from a.drill.yaml:5."] },
    ]);
  });

  test("holds only the probes that are documented", () => {
    const sent = [exchange("GET /ready"), exchange("GET /live"), exchange("GET /login", undefined, { probe: true })];
    const seen = scenario(sent.map((one) => step(one)));
    expect(said(seen, { contract: contract("error") })).toEqual([]);
    expect(said(seen, { contract: contract("error", ["/live"]) })).toEqual(["error contract: /live"]);
  });
});

describe("a finding", () => {
  const failing = differing(at("$.a"));
  const log = Array.from({ length: 10 }, (_, index) => `line ${index}`);
  const under = (rules) => ({ config: { ...CONFIG, rules } });

  test("takes its severity from the config, and has the log only as an error", () => {
    const seen = scenario([failing], { log });
    expect(findings(seen)[0].log).toEqual(log.slice(2));
    expect(findings(seen, under({ mismatch: "warning" })).map(({ severity, log }) => [severity, log])).toEqual([
      ["warning", undefined],
    ]);
    expect(findings(seen, under({ mismatch: "off" }))).toEqual([]);
  });

  test("comes after its cause, which has the whole log", () => {
    const seen = scenario([failing], {
      log,
      crash: { subject: "The service", description: "exited", faults: {}, at: STEP_AT },
    });
    expect(findings(seen)).toMatchObject([{ rule: "crash", log }, { rule: "mismatch" }]);
  });

  test("is made once for each scenario", () => {
    expect(rulesOf([scenario([failing, failing]), scenario([failing], {}, "b")])).toEqual(["mismatch", "mismatch"]);
  });
});

describe("notes", () => {
  const notes = (...steps) => notesOn(evidence(scenario(steps))).map(({ message }) => message);
  const sent = exchange("GET /a", answer(200, { etag: 1 }));

  test("tell once of a new field, unless the step failed", () => {
    const grown = step(sent, {}, { additions: at("$.etag") });
    expect(notes(grown, grown)).toEqual(["GET /a now also has $.etag. `firedrill record` pins what is new."]);
    expect(notes({ ...grown, differences: at("status") })).toEqual([]);
  });

  test("point at their step", () => {
    const redirected = step({ ...sent, probe: true, redirectedTo: "/login" }, { ignore: ["$.old"] });
    expect(notesOn(evidence(scenario([redirected, step(exchange("GET /b", RESET))])))).toMatchObject([
      STEP_AT,
      STEP_AT,
    ]);
  });

  test("tell of a query that matches nothing", () => {
    expect(notes(step(sent, { ignore: ["$.etag", "$.old", "header:date"], unordered: ["$.tags"] }))).toEqual([
      "$.old matches nothing in the answer to GET /a.",
      "$.tags matches nothing in the answer to GET /a.",
    ]);
  });

  test("tell of a probe that is redirected", () => {
    const probe = { ...sent, probe: true };
    expect(notes(step({ ...probe, redirectedTo: "/login" }))).toEqual([
      expect.stringContaining("a redirect to /login"),
    ]);
    expect(notes(step(probe), step({ ...sent, redirectedTo: "/login" }))).toEqual([]);
  });
});

test("whatever is found under a fault says under which", () => {
  const sent = exchange("GET /a", answer(500, "", [["x-key", "s3cret-value"]]), { faults: DB_DOWN });
  const crash = { subject: "The service", description: "exited", faults: DB_DOWN, at: STEP_AT };
  const seen = scenario([step(sent)], { crash });
  const contract = { check: () => [{ message: "Wrong.", severity: "error", at: STEP_AT }] };
  const place = { dependency: "db", fault: "down" };
  expect(findings(seen, { redactor, contract })).toMatchObject(
    ["crash", "secret-leak", "contract", "opaque-error"].map((rule) => ({ rule, scenario: "a", ...place, ...STEP_AT })),
  );
  expect(flaky(seen, step(sent), at("status"), redactor)).toMatchObject(place);
});

test("a wrong field with no fault on has a diff, and no more", () => {
  const seen = scenario([differing(at("$.a"))], { events: [{ kind: "log", time: 0, text: "listening" }] });
  expect(Object.keys(findings(seen)[0]).sort().join(" ")).toBe(
    "atStake diff file line message next route rule scenario severity",
  );
});

test.each([
  [answer(200, ""), "GET /a → 200 (empty body)"],
  [answer(200, Buffer.from([0xff, 0xfe])), "GET /a → 200 (2 bytes, not text)"],
  [RESET, "GET /a → no answer (connection reset)"],
])("an answer with no text is described (%#)", (got, shown) => {
  expect(showExchange(exchange("GET /a", got), redactor)).toBe(shown);
});
