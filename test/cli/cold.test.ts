/** Cold starts, order, budgets and useless answers. */
import { describe, expect, it } from "vitest";
import { drill, service } from "../fixtures/projects.js";
import { verdict } from "../support/cli.js";

const PASS = { exitCode: 0, rules: [] };
const FILE = "a.drill.yaml";

const probed = (handler: string, prelude: string) =>
  service(handler, {
    prelude,
    config: `  ready: /ready\n  live: /live\n  env: { DIR: "\${{ tmp }}" }\nbefore: [{ request: GET /warm }]`,
    files: { [FILE]: drill("request: GET /ready, expect: { status: 200 }") },
  });

describe.concurrent("the first probe", () => {
  it.each([
    [
      "is slow, though `before` would have warmed it",
      "await (warm ??= sleep(1100)); json({})",
      "let warm;",
      { exitCode: 1, rules: ["cold-slow"] },
    ],
    [
      "is slow on live alone",
      'if (request.url === "/live") await (warm ??= sleep(1100)); json({})',
      "let warm;",
      { exitCode: 1, rules: ["cold-slow"] },
    ],
    [
      "does quick work",
      'fs.writeFileSync(process.env.DIR + "/index", ""); json({})',
      "",
      { exitCode: 0, rules: ["probe-does-work"] },
    ],
    ["is a fast 503", "json({}, ++asked > 3 ? 200 : 503)", "let asked = 0;", PASS],
    ["is logged", 'fs.appendFileSync(process.env.DIR + "/access.log", "x"); json({})', "", PASS],
    [
      "meets background work",
      "await sleep(30); json({})",
      'setInterval(() => fs.appendFileSync(process.env.DIR + "/beat", "x"), 10);',
      PASS,
    ],
  ])("%s", async (_, handler, prelude, expected) => {
    expect(verdict(await probed(handler, prelude).report(["verify"]))).toEqual(expected);
  });
});

it.concurrent("--cold names the neighbour that a scenario leans on", async () => {
  const scenario = (name: string, request: string) =>
    `  - { name: ${name}, steps: [{ request: ${request}, expect: { status: 200 } }] }\n`;
  const project = service(
    'if (request.method === "PUT") made = true; json({}, request.url === "/it" && !made ? 404 : 200)',
    {
      prelude: "let made = false;",
      files: {
        [FILE]: `scenarios:\n${scenario("makes", "PUT /it")}${scenario("bystander", "GET /")}${scenario("reads", "GET /it")}`,
      },
    },
  );
  expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  const { findings } = await project.report(["verify", "--cold"]);
  expect(findings).toMatchObject([
    {
      rule: "order-dependent",
      line: 4,
      message: expect.stringContaining('"reads" passes after "makes", and fails alone'),
    },
  ]);
});

describe.concurrent("a budget", () => {
  const RACES =
    "await Promise.race([sleep(200).then(() => [{}]), sleep(limit).then(() => [{ detail: 'The export ran out of time.' }, 504])]).then((reply) => json(...reply))";
  const budgeted = (handler: string, budget: string, config = "") =>
    service(handler, {
      config,
      prelude: "const limit = Number(process.env.LIMIT ?? 20000);",
      files: { [FILE]: `budgets:\n  - { name: export, request: POST /, samples: 2, ${budget} }\n` },
    }).report(["verify", "--budgets"]);

  it("passes when it has room and is enforced", async () => {
    const report = await budgeted(RACES, "limit: 20s, env: LIMIT, trips: { status: 504, contains: export }");
    expect(verdict(report)).toEqual(PASS);
    expect(report.budgets).toMatchObject([{ boundary: "enforced", limitMs: 20_000, samplesMs: { length: 2 } }]);
  });

  it("is sampled with its limit lifted, and fails when the limit lies below a sample", async () => {
    const report = await budgeted(RACES, "limit: 150ms, env: LIMIT");
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["budget-inside-range"] });
    expect(Math.min(...(report.budgets?.[0].samplesMs ?? []))).toBeGreaterThan(190);
  });

  it.each([
    ["is ignored", "await sleep(200); json({})", ""],
    [
      "is noticed only after the work",
      "await sleep(1200); json({ detail: 'The export ran out of time.' }, limit < 1200 ? 504 : 200)",
      "",
    ],
    ["trips with the wrong words", RACES, ", trips: { status: 504, contains: import }"],
  ])("fails when its limit %s", async (_, handler, trips) => {
    expect(verdict(await budgeted(handler, `limit: 20s, env: LIMIT${trips}`))).toEqual({
      exitCode: 1,
      rules: ["budget-not-enforced"],
    });
  });

  it("is untested, aloud, when nothing can force it", async () => {
    const report = await budgeted(RACES, "limit: 20s");
    expect(report).toMatchObject({
      budgets: [{ boundary: "untested" }],
      findings: [{ rule: "budget-not-enforced", severity: "warning" }],
    });
  });

  it("can be forced by a fault", async () => {
    const report = await budgeted(
      "fetch(process.env.UP, { signal: AbortSignal.timeout(limit) }).then(() => json({}), () => json({ detail: 'The export ran out of time.' }, 504))",
      "limit: 20s, env: LIMIT, force: { up: hang }, trips: { status: 504 }",
      `  env: { UP: "\${{ up.url }}" }\ndependencies:\n  up: { type: http, critical: false, stub: [{ request: GET / }] }`,
    );
    expect([verdict(report), report.budgets?.[0].boundary]).toEqual([PASS, "enforced"]);
  });
});

it.concurrent("a maxLatency near the observed time warns, and one below it fails", async () => {
  const timed = (limit: string) =>
    service("await sleep(1500); json({})", {
      files: { [FILE]: drill(`request: GET /, expect: { maxLatency: ${limit} }`) },
    }).report(["verify"]);
  const reports = await Promise.all(["2900ms", "1s", "60s"].map(timed));
  expect(reports.map(verdict)).toEqual([
    { exitCode: 0, rules: ["budget-inside-range"] },
    { exitCode: 1, rules: ["mismatch"] },
    PASS,
  ]);
});

describe.concurrent("an empty or malformed answer from a dependency", () => {
  const audited = (reply: string) =>
    service(
      `if (request.url === "/ready") return json({});
       try { json(JSON.parse((await import("node:child_process")).execFileSync(process.env.TOOL, ["{}"]))); } catch (error) { ${reply} }`,
      {
        config: `  ready: /ready\n  env: { TOOL: "\${{ tool.path }}" }\ndependencies:\n  tool: { type: command, run: echo }\ntraffic: [{ request: GET / }]`,
      },
    ).report(["audit", "--fault", "empty,malformed"]);

  it.each([
    ["response.writeHead(500).end()", "empty"],
    ["json({ error: error.stack }, 500)", "a stack trace"],
  ])("is passed on uselessly by `%s`", async (reply, kind) => {
    const { findings } = await audited(reply);
    const finding = {
      rule: "opaque-error",
      dependency: "tool",
      message: expect.stringContaining(`a body that is ${kind}`),
    };
    expect(findings).toMatchObject([
      { ...finding, fault: "empty" },
      { ...finding, fault: "malformed" },
    ]);
  });

  it("may be explained", async () => {
    expect(verdict(await audited('json({ detail: "The converter gave no usable output." }, 502)'))).toEqual(PASS);
  });
});
