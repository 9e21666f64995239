/** What `explore` runs on, and how it is cut down, stopped and made part of the gate. */

import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { isAlive } from "../bridge/support.js";
import { Sandbox, verdict } from "../support/cli.js";
import { cellsOf, explore, found, shop } from "./support.js";

const SPLIT = { TRANSFER: "split" };
const HALF_DONE = ["partial-write POST /transfers [db.wallets]"];

const wallet = () => Sandbox.example("wallet");

describe.concurrent("explore", () => {
  it("gives a drill that fails for the same cause, and passes once that is gone", async () => {
    const sandbox = shop("rename", "no such user", "redeem a coupon");
    const { findings } = await explore(sandbox, "swallow", "--grep", "rename|redeem");
    expect(findings[0].replay.match(/name: (rename|no such|POST)/g)).toEqual(["name: rename", "name: POST"]);
    sandbox.write({ "replay.drill.yaml": findings[0].replay });
    const replay = (CHANGES: string) => sandbox.report(["verify", "replay.drill.yaml", "--strict"], { CHANGES });
    expect(found(await replay("swallow"))).toEqual(["lost-write POST /redemptions [db.ledger]"]);
    expect((await sandbox.report(["record", "replay.drill.yaml"])).written).toEqual(["replay.drill.yaml"]);
    const mended = await replay("");
    expect(verdict(mended)).toEqual({ exitCode: 0, rules: [] });
    expect(mended.scenarios.map(({ status }) => status)).toEqual(["passed", "passed", "passed"]);

    sandbox.edit("replay.drill.yaml", "call: INSERT INTO ledger", "call: INSERT INTO journal");
    const unmet = await replay("");
    expect(verdict(unmet)).toEqual({ exitCode: 1, rules: ["mismatch"] });
    expect(unmet.findings.flatMap(({ detail = [] }) => detail)).toContain("db: INSERT INTO ledger");
  });

  it("is part of verify by its flag, and by the config's gate", async () => {
    const sandbox = wallet();
    expect(found(await sandbox.report(["verify"], SPLIT))).toEqual([expect.stringMatching(/^unproven/)]);
    expect(found(await sandbox.report(["verify", "--explore"], SPLIT))).toEqual(HALF_DONE);
    sandbox.edit("firedrill.yaml", "dependencies:", "gate: [explore]\ndependencies:");
    const gated = await sandbox.report(["verify", "--json-file", "report.json"], SPLIT);
    expect([gated.exitCode, found(gated)]).toEqual([1, HALF_DONE]);

    expect((await sandbox.run(["accept", "report.json", "--reason", "Known since the first day"])).code).toBe(0);
    const known = await sandbox.report(["verify", "--strict"], SPLIT);
    expect([known.exitCode, found(known), known.known.length]).toEqual([0, [], 1]);
  });

  it("works from traffic alone", async () => {
    const sandbox = wallet();
    const request = "{ request: POST /transfers, json: { from: payer, to: payee, amount: 1 } }";
    sandbox.edit("firedrill.yaml", "dependencies:", `traffic: [${request}]\ndependencies:`);
    rmSync(sandbox.path("transfers.drill.yaml"));
    const report = await sandbox.report(["explore"], SPLIT);
    expect(found(report)).toEqual(HALF_DONE);
    expect(report.findings[0].replay).toContain(request);
  });

  it("fails the runs of a program", async () => {
    const sandbox = new Sandbox({
      "firedrill.yaml": `
        service: { start: node server.js, detectWithin: 500ms, env: { PRINT: "\${{ printer.path }}" } }
        dependencies: { printer: { type: command, run: "true" } }`.replace(/^ {8}/gm, ""),
      "server.js": `
        import { execFile } from "node:child_process";
        import { createServer } from "node:http";
        createServer((_, response) => execFile(process.env.PRINT, ["label"], { timeout: 1500 }, () => response.end()))
          .listen(process.env.PORT);`,
      "print.drill.yaml": "scenarios: [{ name: print, steps: [{ request: POST /labels }] }]",
    });
    const report = await sandbox.report(["explore"]);
    expect(found(report)).toEqual(["lost-write POST /labels [printer.label]"]);
    expect(cellsOf(report).map(({ way, verdict }) => `${way} ${verdict}`)).toEqual([
      "error finding",
      "cut finding",
      "lost passed",
      "hang finding",
    ]);
  });

  it("lists what a cap on time left out", async () => {
    const report = await explore(shop(), "", "--max-time", "1s");
    expect([report.exitCode, report.complete]).toEqual([4, false]);
    expect(report.scenarios).toMatchObject([
      { status: "skipped", reason: expect.stringMatching(/later requests were not explored, since the cap of 1s/) },
    ]);
    expect((await explore(shop(), "", "--max-time", "5")).error?.message).toContain("duration with a unit");
  });

  it("is inconclusive on a drill that does not pass, and where no call is made", async () => {
    const broken = await explore(shop("no such user", "rename").edit("shop.drill.yaml", "status: 404", "status: 200"));
    expect(broken.explored.map(({ route }) => route)).toEqual(["POST /users", "PUT /profiles/*"]);
    expect(broken).toMatchObject({
      exitCode: 4,
      error: { line: 6, message: expect.stringContaining("got 404, not 200") },
    });
    const idle = wallet()
      .edit("transfers.drill.yaml", "POST /transfers", "GET /")
      .edit("transfers.drill.yaml", "201", "404");
    expect(await idle.report(["explore"])).toMatchObject({
      exitCode: 4,
      error: { message: expect.stringContaining("No call") },
    });
  });

  it("merges its shards into a whole", async () => {
    const sandbox = wallet();
    sandbox.write({
      "a.drill.yaml": "scenarios: [{ name: none, steps: [{ request: GET /, expect: { status: 404 } }] }]",
    });
    for (const index of [1, 2])
      await sandbox.run(["explore", "--shard", `${index}/2`, "--json-file", `shards/${index}.json`], SPLIT);
    const merged = await sandbox.report(["report", "shards"]);
    expect([found(merged), merged.complete, merged.explored.length]).toEqual([HALF_DONE, true, 1]);
  });

  it("ends on Ctrl-C", async () => {
    const sandbox = shop().edit(
      "server.js",
      "let signUps",
      'import { appendFileSync } from "node:fs";\nappendFileSync("pids", `${process.pid} `);\nlet signUps',
    );
    const { child, done } = sandbox.write({ pids: "" }).start(["explore", "--json"]);
    const pids = () => sandbox.read("pids").split(" ").filter(Boolean).map(Number);
    while (pids().length < 5) await sleep(50);
    child.kill("SIGINT");
    expect((await done).code).toBe(130);
    expect(pids().filter(isAlive)).toEqual([]);
  });
});
