import { describe, expect, it, onTestFinished, vi } from "vitest";
import * as library from "../../src/health/index.js";
import { fail, movableClock, PASS, PATIENT, prober } from "./support/probing.js";

const { createHealth, HealthError, optional } = library;
const never = () => new Promise(() => {});
const throwing = (error) => () => {
  throw error;
};
const log = () => {};

describe("a custom check", () => {
  const loop = new Error("loop");
  loop.cause = loop;

  it.each([undefined, true, 0, null, "PONG", { ok: 1 }, new Response()])("passes by returning %s", async (value) => {
    expect(await prober(async () => value)()).toEqual(PASS);
  });

  it.each([
    ["returns false", () => false, "error"],
    ["resolves to false", async () => false, "error"],
    ["throws", throwing(new Error("no")), "error"],
    ["rejects with nothing", () => Promise.reject(), "error"],
    ["throws a loop of causes", throwing(loop), "error"],
    ["returns a check, uncalled", () => () => false, "error"],
    ["returns an error", () => new Error("no"), "error"],
    ["returns a failed response", () => new Response("", { status: 500 }), "bad-status"],
    ["returns { ok: false }", () => ({ ok: false }), "error"],
    ["hangs", never, "timeout"],
    ["names its reason", throwing(new HealthError("queue-full")), "queue-full"],
    ["puts free text in its reason", throwing(new HealthError("postgres://app:pw@db")), "error"],
    ["wraps a system error", throwing(new Error("fetch failed", { cause: { code: "ECONNREFUSED" } })), "unreachable"],
  ])("fails when it %s", async (_, check, reason) => {
    expect(await prober(check, 50)()).toEqual(fail(reason));
  });

  it("has its signal aborted at the deadline, and not otherwise", async () => {
    const signals: AbortSignal[] = [];
    const probe = prober((signal) => signals.push(signal) === 1 || never(), 20);
    await probe();
    await probe();
    expect(signals.map((signal) => signal.aborted)).toEqual([false, true]);
  });

  it("is not piled up when it ignores its signal, nor given up on for good", async () => {
    const advance = movableClock();
    const check = vi.fn(never);
    const probe = prober(check, 5);
    for (let i = 0; i < 10; i++) expect(await probe()).toEqual(fail("timeout"));
    expect(check).toHaveBeenCalledTimes(3);
    check.mockResolvedValue(true);
    advance(10_000);
    expect(await probe()).toEqual(PASS);
  });
});

describe("ready", () => {
  it("has a default deadline of 750 ms for all checks together", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const answered = vi.fn();
    createHealth({ checks: { a: never, b: never }, log })
      .ready()
      .then(answered);
    await vi.advanceTimersByTimeAsync(749);
    expect(answered).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1);
    expect(answered).toHaveBeenCalledWith({ status: "fail", checks: { a: fail("timeout"), b: fail("timeout") } });
  });

  it("runs checks at once, and lists them as declared whichever ends first", async () => {
    let release = () => {};
    const checks = { first: () => new Promise((resolve) => (release = resolve)), second: () => release() };
    expect(JSON.stringify(await createHealth({ checks, timeout: PATIENT }).ready())).toBe(
      '{"status":"pass","checks":{"first":{"status":"pass"},"second":{"status":"pass"}}}',
    );
  });

  it("shares a round among overlapping callers, and caches nothing", async () => {
    const check = vi.fn();
    const probe = prober(check);
    await Promise.all(Array.from({ length: 1000 }, probe));
    expect(check).toHaveBeenCalledTimes(1);
    await probe();
    expect(check).toHaveBeenCalledTimes(2);
  });

  it("stays 200 with a warning when only an optional check fails", async () => {
    let up = true;
    const health = createHealth({ checks: { db: () => up, cache: optional(() => false) }, log });
    const probe = () => health.fetch(new Request("http://localhost/health/ready"));
    const response = await probe();
    expect(response.status).toBe(200);
    expect(await response.json()).toEqual({
      status: "warn",
      checks: { db: PASS, cache: { status: "warn", reason: "error" } },
    });
    up = false;
    expect((await probe()).status).toBe(503);
  });

  it("fails a probe that was under way when draining began", async () => {
    const health = createHealth({ checks: { db: async () => true } });
    const probe = health.ready();
    health.drain();
    expect(await probe).toEqual({ status: "fail", reason: "draining", checks: {} });
  });
});

describe("the log", () => {
  it("gets the detail that the body leaves out, once for each change", async () => {
    const error = new Error("no route to\npostgres://app:pw@db.internal");
    const check = vi.fn();
    const events = [];
    const health = createHealth({ checks: { db: check }, log: (event) => events.push(event) });
    await health.ready();
    check.mockRejectedValue(error);
    await health.ready();
    expect(await health.ready()).toEqual({ status: "fail", checks: { db: fail("error") } });
    check.mockResolvedValue(true);
    await health.ready();
    const message = "health: db failed (error): no route to postgres://app:pw@db.internal";
    expect(events).toEqual([
      { check: "db", status: "fail", reason: "error", error, message },
      { check: "db", status: "pass", message: "health: db recovered" },
    ]);
  });

  it("is stderr by default", async () => {
    const stderr = vi.spyOn(console, "error").mockImplementation(log);
    onTestFinished(() => stderr.mockRestore());
    await createHealth({ checks: { db: () => false } }).ready();
    expect(stderr.mock.calls).toEqual([["health: db failed (error): the check returned false"]]);
  });

  it.each([throwing(new Error("disk full")), () => Promise.reject()])("cannot change the answer", async (broken) => {
    const report = await createHealth({ checks: { db: optional(() => false) }, log: broken }).ready();
    expect(report.status).toBe("warn");
  });
});

it.each([
  ["createHealth", [], "the options are { checks, timeout, log, paths }"],
  ["createHealth", [{ db: never }], '"checks" is missing'],
  ["createHealth", [{ checks: never }], "checks must be an object"],
  ["createHealth", [{ checks: { db: undefined } }], "checks.db must be a function"],
  ["createHealth", [{ checks: {}, timeoutMs: 5 }], '"timeoutMs" is not an option'],
  ["createHealth", [{ checks: {}, timeout: "1s" }], "timeout must be a positive number of milliseconds"],
  ["createHealth", [{ checks: {}, timeout: Number.POSITIVE_INFINITY }], "timeout must be a positive number"],
  ["createHealth", [{ checks: {}, log: console }], "log must be a function"],
  ["createHealth", [{ checks: {}, paths: { ready: "readyz" } }], 'start with "/"'],
  ["createHealth", [{ checks: {}, paths: { ready: "/health/live" } }], "must differ"],
  ["postgresCheck", [{ pool: {} }], '"connect" is missing'],
  ["redisCheck", [{ client: {}, connect: {} }], "connect must be a function"],
  ["httpCheck", [undefined], "the URL must be http(s)://"],
  ["httpCheck", ["localhost:3000"], "the URL must be http(s)://"],
  ["tcpCheck", [{ host: "localhost", port: Number.NaN }], "port must be a whole number"],
  ["fileCheck", [undefined], "the path is missing"],
  ["fileCheck", ["index.bin", { maxAge: "1h" }], "maxAge must be a positive number"],
])("%s(%j) is refused at start-up", (name, args, message) => {
  expect(() => Reflect.get(library, name)(...args)).toThrow(message);
});
