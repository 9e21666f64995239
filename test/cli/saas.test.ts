/** The whole system of `examples/saas`, on its real clients, and the guide that leads to it. */
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { Sandbox, verdict } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { found, merge } from "../upgrade/support.js";

const CLIENTS = ["bullmq", "nodemailer", "stripe", "@aws-sdk"];

const saas = () => Sandbox.example("saas").link(...CLIENTS);

describe.skipIf(missing("postgres", "redis", "s3", "git"))("the saas example", { timeout: 600_000 }, () => {
  test("passes the audit", async () => {
    const report = await saas().report(["audit"]);
    expect(verdict(report)).toEqual({ exitCode: 0, rules: [] });
    expect(new Set(report.matrix.map((cell) => cell.verdict))).toEqual(new Set(["honest"]));
  });

  test("passes the whole gate, with a migration", async () => {
    const sandbox = merge(saas().write({ ".gitignore": "node_modules\n" }));
    const report = await sandbox
      .write({ "migrations/002.sql": "ALTER TABLE users ADD name text" })
      .report(["verify", "--base", "main"]);
    expect(report).toMatchObject({ exitCode: 0, complete: true, upgrade: { hasMigration: true } });
    expect(found(report)).toEqual(["duplicate-effect (warning) mail.messages"]);
  });

  test("is reached from init as the guide says, and then stops a job that no longer stores its file", async () => {
    const sandbox = saas();
    const finished = parse(sandbox.read("firedrill.yaml"));
    const drill = parse(sandbox.read("saas.drill.yaml"));
    for (const file of ["firedrill.yaml", "saas.drill.yaml"]) rmSync(sandbox.path(file));
    await sandbox
      .write({ "package.json": '{ "type": "module", "dependencies": { "pg": "8", "ioredis": "6" } }' })
      .run(["init"]);
    rmSync(sandbox.path("health.drill.yaml"));
    const config = { ...parse(sandbox.read("firedrill.yaml")), before: finished.before, traffic: finished.traffic };
    const first = await sandbox
      .write({ "firedrill.yaml": stringify(config) })
      .report(["audit", "--fault", "down", "--dependency", "db"]);
    expect(first.notes[0].message).toContain('- { request: "POST /v1/payment_intents"');

    config.dependencies.cache.aliases = ["queue"];
    config.dependencies["stripe-api"].stub = finished.dependencies.stripe.stub;
    for (const step of drill.scenarios.flatMap(({ steps }) => steps)) delete step.recorded;
    sandbox.write({ "firedrill.yaml": stringify(config), "saas.drill.yaml": stringify(drill) });
    expect(verdict(await sandbox.report(["record"]))).toEqual({ exitCode: 0, rules: [] });
    sandbox.edit("worker.js", "await files.send(", "await Promise.resolve(");
    expect(verdict(await sandbox.report(["verify"]))).toEqual({ exitCode: 1, rules: ["effects-changed", "mismatch"] });
  });
});
