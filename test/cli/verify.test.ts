import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { drill, service, shop } from "../fixtures/projects.js";
import { REPOSITORY, verdict } from "../support/cli.js";
import { missing } from "../support/needs.js";

const PASS = { exitCode: 0, rules: [] };
const FILE = "a.drill.yaml";
const LIVE = { [FILE]: drill("request: GET /live, expect: { status: 200 }") };

const RATES = `  env: { RATES: "\${{ rates.url }}" }
dependencies:
  rates: { type: http, stub: [{ request: GET /, json: { rate: 2 } }] }`;

/** /rate asks the upstream, and retries once. Anything else is answered from a constant. */
const ASKS = `if (request.url !== "/rate") return json({ rate: 2 });
  const ask = () => fetch(process.env.RATES).then((answer) => (answer.ok ? answer.json() : Promise.reject()));
  ask().catch(ask).then(json, () => json({ detail: "The rates service is unavailable." }, 502))`;

const asking = (...steps: string[]) => service(ASKS, { config: RATES, files: { [FILE]: drill(...steps) } });

async function listening(answer: string) {
  const seen: string[] = [];
  const server = createServer(
    (request, response) => seen.push(`${request.method} ${request.url}`) && response.end(answer),
  );
  await new Promise<void>((ready) => server.listen(0, "127.0.0.1", ready));
  return { seen, port: (server.address() as AddressInfo).port, [Symbol.dispose]: () => void server.close() };
}

describe.skipIf(missing("postgres")).concurrent("the floor", () => {
  it("catches a lie that no drill asks about, and is left out of a filtered run, which says so", async () => {
    const project = shop("constant").write(LIVE);
    const report = await project.report(["verify"]);
    expect(report).toMatchObject({ exitCode: 1, complete: true, error: null });
    expect(report.findings).toMatchObject([
      { rule: "ready-lies", dependency: "db", fault: "down", scenario: report.scenarios[0].id },
    ]);
    expect(await project.report(["verify", FILE])).toMatchObject({ exitCode: 0, complete: false });
  });

  it("passes an honest service only if there is a drill too", async () => {
    expect(await shop("").report(["verify"])).toMatchObject({ exitCode: 2, scenarios: [{ status: "passed" }] });
    expect(verdict(await shop("").write(LIVE).report(["verify", "--strict"]))).toEqual(PASS);
  });

  it("does not let a lie be recorded", async () => {
    const text = drill("request: GET /item", "fault: { db: down }", "request: GET /ready");
    const project = shop("constant").write({ [FILE]: text });
    expect(verdict(await project.report(["record"]))).toEqual({ exitCode: 1, rules: ["ready-lies"] });
    expect(project.read(FILE)).toBe(text);
  });

  it("restarts a service that crashed or did not recover, so that the next scenario starts healthy", async () => {
    const next = "  - { name: two, steps: [{ request: GET /item, expect: { status: 200 } }] }\n";
    const files = { [FILE]: drill("fault: { db: down }", "request: GET /item, expect: { status: 503 }") + next };
    const crashed = await shop("crashes").write(files).report(["verify", FILE]);
    expect(crashed.scenarios.map(({ status }) => status)).toEqual(["failed", "passed"]);
    expect(crashed.findings[0]).toMatchObject({ rule: "crash", line: 5, fault: "down", log: expect.any(Array) });
    expect(verdict(await shop("never-reconnects").write(files).report(["verify", FILE]))).toEqual(PASS);
  });

  it("gives each drill file its own copy of what `setup` made, which runs once", async () => {
    const sql = (text: string) =>
      `node -e "const c = new (require('pg').Client)(process.env.DATABASE_URL); c.connect().then(() => c.query('${text}')).then(() => c.end())"`;
    const steps = `version: 1\nscenarios:\n  - name: one\n    steps:\n      - run: ${sql("INSERT INTO t VALUES (1)")}\n      - { request: GET /item, expect: { status: 200 } }\n`;
    const project = shop("", { service: `setup: echo x >> runs && ${sql("CREATE TABLE t (n int PRIMARY KEY)")}` });
    expect(verdict(await project.write({ "a.drill.yaml": steps, "b.drill.yaml": steps }).report(["verify"]))).toEqual(
      PASS,
    );
    expect(project.read("runs")).toBe("x\n");
  });
});

describe.concurrent("proof that a dependency was tested", () => {
  it("holds for faults that the service felt", async () => {
    const project = asking(
      "fault: { rates: down }",
      "request: GET /rate, expect: { status: 502, names: rates }",
      "fault: { rates: { status: 503, times: 1 } }",
      "request: GET /rate, expect: { json: { rate: 2 } }",
      "heal: rates",
      "request: GET /rate, expect: { status: 200, needs: rates }",
    );
    expect(verdict(await project.report(["verify", "--strict"]))).toEqual(PASS);
  });

  it.each([
    ["a `down` that nothing ran into", ["fault: { rates: down }", "request: GET /, expect: { status: 200 }"], 5],
    [
      "a fault that reached no call",
      [
        "request: GET /rate, expect: { status: 200 }",
        "fault: { rates: error }",
        "request: GET /, expect: { status: 200 }",
      ],
      6,
    ],
    [
      "a `needs` that does not hold",
      ["request: GET /rate, expect: { status: 200 }", "request: GET /, expect: { json: { rate: 2 }, needs: [rates] }"],
      6,
    ],
  ])("fails for %s", async (_, steps, line) => {
    const report = await asking(...steps).report(["verify", FILE]);
    expect(report).toMatchObject({ exitCode: 1, findings: [{ rule: "dependency-unused", dependency: "rates", line }] });
  });

  it("fails for a `down` under which nothing asked, though the dependency is used elsewhere", async () => {
    const project = asking(
      "request: GET /rate, expect: { status: 200 }",
      "fault: { rates: down }",
      "request: GET /, expect: { status: 200 }",
    );
    project.edit(
      "server.js",
      "fetch(process.env.RATES)",
      'fetch(process.env.RATES, { headers: { connection: "close" } })',
    );
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 1, rules: ["dependency-unused"] });
  });

  it("is inconclusive when a dependency dies by itself", async () => {
    const project = asking(
      "request: GET /rate, expect: { status: 200 }",
      "run: touch die; while test -e die; do sleep 0.1; done; sleep 1",
      "request: GET /rate, expect: { status: 200 }",
    )
      .edit("firedrill.yaml", /stub: .*\]/, "start: exec node rates.cjs")
      .write({
        "rates.cjs": `require("http").createServer((_, response) => response.end("{}")).listen(process.env.PORT);
        setInterval(() => require("fs").rm("die", (error) => error || process.exit(9)), 20);`,
      });
    expect(await project.report(["verify"])).toMatchObject({
      exitCode: 4,
      findings: [],
      error: { message: expect.stringContaining('"rates" exited with code 9') },
    });
  });

  it("warns of a critical dependency that nothing breaks", async () => {
    const project = asking("request: GET /rate, expect: { status: 200 }");
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 0, rules: ["unproven"] });
    expect((await project.report(["verify", "--strict"])).exitCode).toBe(1);
  });

  it("fails for a service that goes round the proxy", async () => {
    using real = await listening("{}");
    const address = `http://127.0.0.1:${real.port}`;
    const project = asking("request: GET /rate, expect: { status: 200 }")
      .edit("firedrill.yaml", /stub: .*\]/, `url: "${address}"`)
      .edit("server.js", "process.env.RATES", `"${address}"`);
    const expected = process.platform === "linux" ? "dependency-bypassed" : "dependency-unused";
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 1, rules: [expected, "unproven"] });
  });

  it("does not take one body for the name of two dependencies", async () => {
    const project = service(
      `Promise.all([process.env.A, process.env.B].map((url) => fetch(url))).then(() => json({}), () => json({ error: "rates or taxes failed" }, 503))`,
      {
        config: `  env: { A: "\${{ rates.url }}", B: "\${{ taxes.url }}" }
  ready: /
dependencies:
  rates: { type: http, stub: [{ request: GET / }] }
  taxes: { type: http, stub: [{ request: GET / }] }`,
        files: {
          "a.drill.yaml": drill("fault: { rates: down }", "request: GET /, expect: { names: rates }"),
          "b.drill.yaml": drill("fault: { taxes: down }", "request: GET /, expect: { names: taxes }"),
        },
      },
    );
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 1, rules: ["mismatch", "ready-unnamed"] });
  });
});

describe.concurrent("steps", () => {
  it("repeat under `eventually` until they hold twice running, and otherwise are sent once", async () => {
    const counting = (...steps: string[]) =>
      service("json({ n: ++n, even: n % 2 === 0, done: n > 3 })", {
        prelude: "let n = 0;",
        files: { [FILE]: drill(...steps) },
      });
    const settles = counting(
      "request: POST /, expect: { json: { done: true }, eventually: 60s }",
      "request: POST /, expect: { json: { n: 6 } }",
    );
    expect(verdict(await settles.report(["verify"]))).toEqual(PASS);
    const flaps = counting("request: GET /, expect: { json: { even: true }, eventually: 300ms }");
    expect(verdict(await flaps.report(["verify"]))).toEqual({ exitCode: 1, rules: ["mismatch"] });
  });

  it("that kill the service just after their answer are a crash", async () => {
    const project = service('json({}, 202); process.kill(process.pid, "SIGKILL")', {
      files: { [FILE]: drill("request: POST /, expect: { status: 202 }") },
    });
    expect((await project.report(["verify"])).findings[0]).toMatchObject({ rule: "crash" });
  });

  it("give the body of a passing ready time to warm up, and no other step", async () => {
    const warming = (path: string) =>
      service('json({ cache: ++asked > 4 ? "pass" : "warn" })', {
        prelude: "let asked = 0;",
        config: "  ready: /ready",
        files: { [FILE]: drill(`request: GET ${path}, expect: { json: { cache: pass } }`) },
      }).report(["verify"]);
    expect(verdict(await warming("/ready"))).toEqual(PASS);
    expect(verdict(await warming("/other"))).toEqual({ exitCode: 1, rules: ["mismatch"] });
  });

  it("go on after a restart once the service is ready", async () => {
    const files = { [FILE]: drill("restart: true", "request: GET /item, expect: { status: 200 }") };
    const project = service('json({}, (probes += request.url === "/ready") > 2 ? 200 : 503)', {
      prelude: "let probes = 0;",
      config: "  ready: /ready",
      files,
    });
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  });

  it("that a forgiven mismatch kept from running do not count as passed", async () => {
    const steps = drill("request: GET /, expect: { status: 201 }", "request: GET /, expect: { status: 200 }");
    const report = await service("json({})", { config: "rules: { mismatch: off }", files: { [FILE]: steps } }).report([
      "verify",
    ]);
    expect(report).toMatchObject({ exitCode: 4, complete: false, scenarios: [{ status: "skipped" }] });
  });

  it("get the captures and cookies of `before` in every scenario", async () => {
    const project = service(
      `json({ token: "t" + process.pid, sent: request.headers.authorization === "t" + process.pid && request.headers.cookie }, 200, { "set-cookie": "s=1" })`,
      {
        config: "before: [{ request: POST /login, capture: { token: $.token } }]",
        files: {
          [FILE]: drill(
            'request: GET /, headers: { authorization: "${{ vars.token }}" }, expect: { json: { sent: s=1 } }',
          ),
        },
      },
    );
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  });
});

describe.concurrent("--url", () => {
  const files = {
    [FILE]: drill("request: POST /x, expect: { contains: running }"),
    "b.drill.yaml": drill("fault: { rates: down }", "request: GET /y, expect: { status: 502 }"),
  };

  it("replays what needs no fault against a running system, and skips the rest aloud", async () => {
    using running = await listening("running");
    const project = service("", { config: RATES, files });
    const report = await project.report(["verify", "--url", `http://localhost:${running.port}/api/`]);
    expect(report).toMatchObject({
      exitCode: 0,
      complete: false,
      scenarios: [{ status: "passed" }, { status: "skipped", reason: expect.stringContaining("a fault step") }],
    });
    expect(await project.report(["record", FILE, "--url", `http://127.0.0.1:${running.port}`])).toMatchObject({
      written: [FILE],
    });
    expect(running.seen).toEqual(["POST /api/x", "POST /x"]);
    expect(await project.report(["verify", "b.drill.yaml", "--url", `http://127.0.0.1:${running.port}`])).toMatchObject(
      { exitCode: 2 },
    );
  });

  it("says which addresses it tried", async () => {
    const gone = await listening("");
    gone[Symbol.dispose]();
    const report = await service("", { config: RATES, files }).report([
      "verify",
      "--url",
      `http://localhost:${gone.port}`,
    ]);
    expect(report).toMatchObject({ exitCode: 3, error: { message: expect.stringContaining("127.0.0.1 and ::1") } });
  });
});

describe.concurrent("one project", () => {
  it("can be verified four times at once, and in shards that merge into the whole", async () => {
    const steps = drill("request: GET /rate, expect: { status: 200, needs: rates }");
    const project = service(ASKS, {
      config: RATES,
      files: { "a.drill.yaml": steps, "b.drill.yaml": steps, "c.drill.yaml": steps },
    });
    const runs = [
      [],
      [],
      ["--shard", "1/2", "--json-file", "out/1.json"],
      ["--shard", "2/2", "--json-file", "out/2.json"],
    ];
    const reports = await Promise.all(runs.map((args) => project.report(["verify", ...args])));
    expect(reports.map(({ ok, complete, scenarios }) => [ok, complete, scenarios.length])).toEqual([
      [true, true, 3],
      [true, true, 3],
      [true, false, 2],
      [true, false, 1],
    ]);
    expect(await project.report(["report", "out"])).toMatchObject({
      ok: true,
      complete: true,
      scenarios: { length: 3 },
    });
  });

  it("can be recorded, verified and audited from code, where an error is a report too", async () => {
    const { audit, record, verify } = await import(pathToFileURL(join(REPOSITORY, "dist/index.js")).href);
    const { root: cwd } = asking("request: GET /rate, expect: { needs: rates }");
    expect(await record({ cwd })).toMatchObject({ ok: true, written: [FILE] });
    expect(await verify({ cwd, paths: [FILE] })).toMatchObject({ version: 1, ok: true, exitCode: 0 });
    expect(await audit({ cwd })).toMatchObject({ exitCode: 2, error: { message: "There is no probe to audit." } });
    expect(await verify({ cwd, signal: AbortSignal.abort() })).toMatchObject({ exitCode: 130 });
  });
});
