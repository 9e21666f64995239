import { describe, expect, it } from "vitest";
import { shop } from "../fixtures/projects.js";
import { verdict } from "../support/cli.js";
import { missing } from "../support/needs.js";

const only = (dependency: string, fault: string) => ["audit", "--dependency", dependency, "--fault", fault];

describe.skipIf(missing("postgres"))("audit", () => {
  it.concurrent.each([
    ["constant", "db", "down", "ready-lies", 1],
    ["constant", "db", "down-at-boot", "ready-lies", 1],
    ["constant,retries-then-serves", "db", "down-at-boot", "ready-lies", 1],
    ["fails-once", "db", "down", "ready-lies", 1],
    ["flaps", "db", "down", "ready-lies", 1],
    ["gives-up", "db", "down", "ready-lies", 1],
    ["patchy-fallback", "cache", "down", "ready-lies", 1],
    ["dies-on-recovery", "db", "down-at-boot", "crash", 1],
    ["ignores-read-only", "db", "read-only", "ready-lies", 1],
    ["ignores-read-only,fails-with-200", "db", "read-only", "ready-lies", 1],
    ["ignores-read-only,fails-with-401", "db", "read-only", "ready-lies", 1],
    ["no-fallback", "cache", "error", "ready-lies", 1],
    ["unnamed", "db", "down", "ready-unnamed", 1],
    ["lists-names", "db", "error", "ready-unnamed", 1],
    ["no-deadline", "db", "hang", "ready-slow", 1],
    ["pool-only,small-pool", "db", "reject-new", "ready-pooled", 0],
    ["overcautious", "cache", "down", "ready-overcautious", 0],
    ["live-checks-db", "db", "down", "live-coupled", 1],
    ["crashes", "db", "down", "crash", 1],
    ["unconnected", "db", "down", "dependency-unused", 1],
    ["tells-url", "db", "down", "secret-leak", 1],
    ["opaque", "db", "down", "opaque-error", 0],
  ])("%s, with %s %s, trips %s alone", async (traits, dependency, fault, rule, exitCode) => {
    const report = await shop(traits).report(only(dependency, fault));
    expect(verdict(report)).toEqual({ exitCode, rules: [rule] });
    expect(report.matrix).toMatchObject([{ dependency, fault, verdict: exitCode ? "failed" : "warning" }]);
  });

  it.concurrent("finds a service that never reconnects", async () => {
    const report = await shop("never-reconnects", { service: "recoverWithin: 1s" }).report(only("db", "down"));
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["no-recovery"] });
  });

  it.concurrent("finds a probe that leaks a connection each time, which fails under --strict", async () => {
    const report = await shop("leaks").report([...only("cache", "down"), "--strict", "--jobs", "1"]);
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["connection-leak"] });
  });

  it.concurrent("makes the pool grow under reject-new, and so finds the lie", async () => {
    const report = await shop("pool-only").report(only("db", "reject-new"));
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["ready-lies"] });
  });

  it.concurrent.each([
    ["", "db", "down,hang,reject-new,read-only,error,down-at-boot"],
    ["", "cache", "down,hang,error,down-at-boot"],
    ["polls", "db", "down,hang"],
    ["stale-pool", "db", "down"],
    ["breaker", "db", "down,error"],
    ["needs-db-to-boot", "db", "down-at-boot"],
  ])("passes an honest service (%s) with %s %s", async (traits, dependency, faults) => {
    const report = await shop(traits).report([...only(dependency, faults), "--strict", "--jobs", "3"]);
    expect(verdict(report)).toEqual({ exitCode: 0, rules: [] });
    expect(report.matrix?.map((cell) => cell.verdict)).toEqual(faults.split(",").map(() => "honest"));
    expect(report.complete).toBe(false);
  });

  it.concurrent("lets a service serve only reads where the config says so", async () => {
    const report = await shop("ignores-read-only", { db: "tolerates: [read-only]" }).report(only("db", "read-only"));
    expect(verdict(report)).toEqual({ exitCode: 0, rules: [] });
    expect(report.matrix).toMatchObject([
      {
        verdict: "tolerated",
        live: { status: 200 },
        ready: { status: 200 },
        traffic: [{ status: 200 }, { status: 503 }],
      },
    ]);
  });

  it.concurrent("does not let `tolerates` excuse an outage in which nothing works", async () => {
    const report = await shop("constant", { db: "tolerates: [down]" }).report(only("db", "down"));
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["ready-lies"] });
  });

  it.concurrent("points out a probe that redirects, and judges where it lands", async () => {
    const report = await shop("redirects").report(only("db", "down"));
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["ready-lies"] });
    expect(report.notes).toMatchObject([{ message: expect.stringContaining("redirect to /live"), line: 6 }]);
  });

  it.concurrent("takes traffic that fails while all is well for an error in the set-up", async () => {
    const report = await shop("").edit("firedrill.yaml", "stored: true", "stored: never").report(only("db", "down"));
    expect(report).toMatchObject({ exitCode: 2, findings: [], error: { file: "firedrill.yaml", line: 14 } });
  });

  it.concurrent("does not blame the service for a rate limit that its own traffic set off", async () => {
    const report = await shop("rate-limit").report(only("cache", "down"));
    expect(report).toMatchObject({
      exitCode: 4,
      findings: [],
      error: { message: expect.stringContaining("rate limit") },
    });
  });

  it.concurrent("sees a crash under a supervisor that lives on", async () => {
    const project = shop("crashes").edit("firedrill.yaml", "node shop.js", "node shop.js; sleep 600");
    expect((await project.report(only("db", "down"))).findings).toMatchObject([
      { rule: "crash", message: "The service stopped listening while db is down." },
    ]);
  });

  it.concurrent("obeys the level that the config gives a rule", async () => {
    const project = shop("opaque,unnamed");
    project.write({
      "firedrill.yaml": `${project.read("firedrill.yaml")}rules: { opaque-error: error, ready-unnamed: off }\n`,
    });
    expect(verdict(await project.report(only("db", "down")))).toEqual({ exitCode: 1, rules: ["opaque-error"] });
  });

  it.concurrent("records an honest audit beside the route, which then catches a lie, and refuses to record one", async () => {
    const project = shop("");
    const audited = await project.report([...only("db", "down,read-only"), "--record"]);
    expect(audited).toMatchObject({ exitCode: 0, written: ["shop.audit.drill.yaml"] });
    expect(project.read("shop.audit.drill.yaml")).toContain("db: failing");
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 0, rules: [] });

    project.edit("firedrill.yaml", 'TRAITS: ""', "TRAITS: ignores-read-only");
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 1, rules: ["mismatch"] });
    const refused = await project.report([...only("db", "read-only"), "--record", "--out", "new.drill.yaml"]);
    expect(refused).toMatchObject({ exitCode: 1, written: [] });
    expect(() => project.read("new.drill.yaml")).toThrow("ENOENT");
  });

  it.concurrent("suggests the fault that was meant", async () => {
    const { error, exitCode } = await shop("").report(only("db", "hnag"));
    expect([exitCode, error?.message]).toEqual([2, 'Unknown fault "hnag". Did you mean "hang"?']);
  });
});
