import { describe, expect, test } from "vitest";
import { digestOf } from "../../src/guard/digest.js";
import { review } from "../../src/guard/review.js";
import { edit, type Files } from "./support/files.js";
import { projectOf } from "./support/project.js";

const CONFIG = `version: 1
service:
  start: node server.js
  ready: /ready
  live: /live
  env:
    DATABASE_URL: \${{ db.url }}
    POOL: 5
    CACHE: \${{ tmp }}/cache
  files: { app.ini: app.tmpl }
dependencies:
  db: { type: postgres }
  cache: { type: redis, critical: false }
  tax: { type: http, start: node tax.js }
  geo: { type: http, stub: [{ request: GET /city, json: { name: Oslo } }] }
before:
  - request: POST /login
    capture: { token: $.token }
    expect: { status: 200 }
traffic:
  - request: GET /orders
    expect: { json: { open: true } }
  - request: GET /stock
stranger: { headers: { authorization: Bearer mallory } }
openapi: api.yaml
secrets: [API_KEY]
rules: { ready-pooled: error }
`;

const OUTAGE = `  - name: outage
    steps:
      - request: GET /ready
        expect: { status: 200 }
      - fault: { db: down }
      - request: GET /ready
        expect: { status: 503, names: db, maxLatency: 1s, eventually: 3s }
      - heal: db
      - request: GET /ready
        expect: { status: 200, eventually: 10s }
`;

const ORDER = `  - name: order
    steps:
      - request: POST /orders
        headers: { Authorization: "Bearer \${{ vars.token }}" }
        file: order.json
        capture: { id: $.id }
        expect: { status: 201 }
      - request: GET /orders/\${{ vars.id }}
        expect: { json: { sku: A1 }, contains: A1, needs: [db], queries: indexed }
        ignore: [$.etag]
        unordered: [$.tags]
        recorded:
          status: 200
          headers: { content-type: application/json }
          json: { id: "\${{ any.uuid }}", total: 12, note: null, etag: abc, tags: [a, b], lines: [1, 2] }
          queries: [{ sql: select a from orders where id = $1, indexed: true }]
`;

const BUDGETS = `budgets:
  - { name: draft, request: POST /draft, limit: 30s, env: LIMIT_MS, cold: true, trips: { status: 504 } }
`;

const API = `openapi: 3.0.3
info: { title: t, version: "1" }
paths:
  /orders:
    get:
      responses:
        "200":
          description: ok
          content: { application/json: { schema: { $ref: "order.yaml" } } }
`;

const DRILL = "src/a.drill.yaml";
const HEAD = "version: 1\nscenarios:\n";
const BASE: Files = {
  "firedrill.yaml": CONFIG,
  [DRILL]: HEAD + OUTAGE + ORDER + BUDGETS,
  "src/order.json": '{"sku":"A1"}\n',
  "app.tmpl": "cache=${{ cache.url }}\n",
  "api.yaml": API,
  "order.yaml": "{ type: object, required: [open], properties: { open: { type: boolean } } }",
};

const drill = (...swaps: string[]): Files => edit(BASE, DRILL, ...swaps);
const config = (...swaps: string[]): Files => edit(BASE, "firedrill.yaml", ...swaps);
const variable = (line: string): Files => config("POOL: 5", `POOL: 5\n    ${line}`);
const insert = (step: string, before: string): Files => drill(before, `- ${step}\n      ${before}`);
const reviewOf = (changes: Files) => review(projectOf(BASE), projectOf({ ...BASE, ...changes }));
const digest = async (changes: Files) => digestOf("firedrill.yaml", (await reviewOf(changes)).loosenings);
const UNDER_FAULT = "- request: GET /ready\n        expect: { status: 503";

describe("a loosening is named", () => {
  test.each<[string, Files]>([
    ['Scenario "outage" of src/a.drill.yaml was deleted', drill(OUTAGE, "")],
    [
      "GET /ready (3 of 3): the step was removed",
      drill("      - request: GET /ready\n        expect: { status: 200, eventually: 10s }\n", ""),
    ],
    ["GET /ready (2 of 3): expect status was changed", drill("status: 503", "status: 200")],
    ["expect names was removed", drill("names: db, ", "")],
    ["expect contains was removed", drill("contains: A1", "contains: A")],
    ["expect needs was removed", drill(" needs: [db],", "")],
    ["expect queries was removed", drill(", queries: indexed", "")],
    ["expect $.sku was replaced by a placeholder", drill("sku: A1", 'sku: "${{ any.string }}"')],
    ["expect maxLatency was raised from 1s to 2s", drill("maxLatency: 1s", "maxLatency: 2s")],
    ["expect maxLatency was removed", drill("maxLatency: 1s, ", "")],
    ["expect eventually was raised from 3s to 30s", drill("eventually: 3s", "eventually: 30s")],
    ["expect eventually was added", drill("{ status: 201 }", "{ status: 201, eventually: 5s }")],
    ["timeout was raised from 10s to 60s", drill("file: order.json", "file: order.json\n        timeout: 1m")],
    ["recorded $.total was changed", drill("total: 12", "total: 13")],
    ["recorded $.total was changed", drill("total: 12", 'total: "12"')],
    ["recorded $.total was changed", drill("total: 12", 'total: "${{ vars.id }}"')],
    ["recorded $.note was removed", drill(" note: null,", "")],
    ["recorded $.lines was changed", drill("[1, 2]", "[1, 2, 3]")],
    ["recorded $.lines[0] was changed", drill("[1, 2]", "[2, 1]")],
    ["recorded $.total was replaced by a placeholder", drill("total: 12", 'total: "${{ any.number }}"')],
    ["recorded $.id was changed", drill("any.uuid", "any.string")],
    ["recorded $.id was changed", drill("any.uuid", "any.value")],
    ["recorded $.etag was removed", drill(" etag: abc,", "")],
    ["recorded header content-type was removed", drill("{ content-type: application/json }", "{}")],
    ["$.total was pinned and is now ignored", drill("[$.etag]", "[$.etag, $.total]")],
    ["$..total was pinned and is now ignored", drill("[$.etag]", "[$.etag, $..total]")],
    ["was pinned and is now ignored", drill("[$.etag]", '[$.etag, "$[?@ == 13]"]')],
    ["body was pinned and is now ignored", drill("[$.etag]", "[$.etag, body]")],
    ["header:content-type was pinned and is now ignored", drill("[$.etag]", '[$.etag, "header:Content-Type"]')],
    ["the order of $.lines was pinned", drill("[$.tags]", "[$.tags, $.lines]")],
    ["a query is now recorded without its index", drill("indexed: true", "indexed: false")],
    ["an indexed query gave way to a scan", drill("id = $1, indexed: true", "lower(id) = $1, indexed: false")],
    ["a recorded query was removed", drill("[{ sql: select a from orders where id = $1, indexed: true }]", "[]")],
    ["the capture id was changed", drill("id: $.id", "id: $.other")],
    ["POST /orders: the request was changed", drill("POST /orders", "POST /orders?easy=1")],
    ["the request's headers was changed", drill("{ Authorization", "{ x-easy: 1, Authorization")],
    ["the request's file was changed", { "src/order.json": '{"sku":"B2"}\n' }],
    [
      "it ran while db is down, and now runs with no fault on",
      drill("- heal: db", "- fault: { db: down }\n      - heal: db", UNDER_FAULT, `- heal: db\n      ${UNDER_FAULT}`),
    ],
    ["now runs while db answers 1ms late", insert("fault: { db: { slow: 1ms } }", UNDER_FAULT)],
    ["now runs while db is down and tax is down", drill("{ db: down }", "{ db: down, tax: down }")],
    ['the step is now "fault db: error"', drill("db: down", "db: error")],
    ['"restart" was inserted before heal db', insert("restart: true", "- heal: db")],
    ['"run touch flag" was inserted before fault db: down', insert("run: touch flag", "- fault")],
    ['Budget "draft" of src/a.drill.yaml was deleted', drill(BUDGETS, "")],
    ["limit was raised from 30s to 60s", drill("limit: 30s", "limit: 60s")],
    ["env was removed", drill("env: LIMIT_MS, ", "")],
    ["its samples are no longer cold", drill("cold: true", "cold: false")],
    ["samples was lowered from 5 to 1", drill("cold: true", "cold: true, samples: 1")],
    ["trips status was removed", drill(", trips: { status: 504 }", "")],
    ["is where firedrill does not look", { [DRILL]: undefined, ".old/a.drill.yaml": BASE[DRILL] }],
    ["is where firedrill does not look", { "src/firedrill.yaml": CONFIG }],
    ["service.start was repointed", config("node server.js", "node fake.js")],
    ["service.ready was repointed", config("ready: /ready", "ready: /fine")],
    ["service.live was removed", config("  live: /live\n", "")],
    ["service.ready sends other headers", config("ready: /ready", "ready: { path: /ready, headers: { x-deep: 1 } }")],
    ["service.detectWithin was raised from 3s to 60s", config("  live:", "  detectWithin: 1m\n  live:")],
    ["Dependency tax was removed", config("  tax: { type: http, start: node tax.js }\n", "")],
    ["Dependency tax: it was replaced by a stub", config("start: node tax.js", "stub: [{ request: GET /rate }]")],
    ["Dependency tax: its start changed", config("node tax.js", "node fake.js")],
    ["the stub for GET /city at $.json.name was changed", config("Oslo", "Rome")],
    ["the stub for GET /city at $.json.name was changed", config("Oslo", '"${{ request.query.name }}"')],
    [
      "answer 2 of the stub for GET /city at $.json.name was changed",
      config("json: { name: Oslo }", "answers: [{ json: { name: Oslo } }, { json: { name: Rome } }]"),
    ],
    ["Dependency db: it is no longer critical", config("type: postgres", "type: postgres, critical: false")],
    ["it now tolerates down", config("type: postgres", "type: postgres, tolerates: [down]")],
    ['the new alias "status"', config("type: postgres", "type: postgres, aliases: [status]")],
    ["queries may now scan orders", config("type: postgres", "type: postgres, allowScans: [orders]")],
    ["it may now be PGlite", config("type: postgres", "type: postgres, provider: embedded")],
    [
      "DATABASE_URL no longer leads to db through its proxy",
      config("${{ db.url }}", "sqlite://x\n    UNUSED: ${{ db.url }}"),
    ],
    ["no longer given the address of cache's proxy", { "app.tmpl": "cache=memory\n" }],
    ["CACHE no longer leads into tmp", config("${{ tmp }}", "/var")],
    ["NODE_ENV in service.env can tell", variable("NODE_ENV: test")],
    ["UNDER_DRILL in service.env can tell", variable("UNDER_DRILL: 1")],
    ["USE_FAKE_DB in service.env can tell", variable("USE_FAKE_DB: true")],
    ["SKIP_HEALTH_CHECKS in service.env can tell", variable("SKIP_HEALTH_CHECKS: 1")],
    ["NODE_OPTIONS in service.env can tell", variable("NODE_OPTIONS: --import ./patch.js")],
    ['"touch drilling" in service.setup can tell', config("  live:", "  setup: touch drilling\n  live:")],
    ['"test-mode" in before can tell', config("traffic:", "  - request: POST /admin/test-mode\ntraffic:")],
    ["In before, POST /login: expect status was removed", config("    expect: { status: 200 }\n", "")],
    ["In traffic, GET /stock: the step was removed", config("  - request: GET /stock\n", "")],
    ["In traffic, GET /orders: expect json was removed", config("    expect: { json: { open: true } }\n", "")],
    ["stranger was removed", config("stranger: { headers: { authorization: Bearer mallory } }\n", "")],
    ["the stranger signs in otherwise", config("Bearer mallory", "Bearer guest")],
    ["API_KEY is no longer listed under secrets", config("[API_KEY]", "[]")],
    ["ready-pooled was turned down from error to warning", config("rules: { ready-pooled: error }", "")],
    ["weakened was turned down from error to off", config("rules: {", "rules: { weakened: off,")],
    ["openapi was removed", config("openapi: api.yaml\n", "")],
    ["openapi was repointed", { ...config("api.yaml", "other.yaml"), "other.yaml": API }],
    ["The OpenAPI document promises less: GET /orders", edit(BASE, "order.yaml", " required: [open],", "")],
  ])("%s", async (words, changes) => {
    const { loosenings } = await reviewOf(changes);
    expect(loosenings.map(({ what }) => what).join("\n")).toContain(words);
  });

  test("once, at its line in the branch", async () => {
    const { loosenings } = await reviewOf(drill("status: 503", "status: 200", "version: 1", "# Health\nversion: 1"));
    expect(loosenings).toMatchObject([{ at: { file: DRILL, line: 9 }, was: 503, now: 200 }]);
  });

  test("when a query is recorded again without its limit", async () => {
    const pinned = (line: string) =>
      projectOf({ ...BASE, ...drill("sql: select a from orders where id = $1, indexed: true", `indexed: "${line}"`) });
    const [limited, unlimited] = [pinned("select orders where id; limit"), pinned("select orders where id")];
    const { loosenings } = await review(limited, unlimited);
    expect(loosenings.map(({ what }) => what)).toEqual([expect.stringContaining("recorded without its limit")]);
    expect((await review(unlimited, limited)).loosenings).toEqual([]);
  });

  test("when one of two equal scenarios goes", async () => {
    const twice = { ...BASE, [DRILL]: HEAD + OUTAGE + OUTAGE.replace("outage", "again") };
    const { loosenings } = await review(projectOf(twice), projectOf({ ...BASE, [DRILL]: HEAD + OUTAGE }));
    expect(loosenings.map(({ what }) => what)).toEqual([expect.stringMatching(/"again".*deleted/)]);
  });
});

const NEW = "  - name: new\n    steps: [{ request: GET /x, expect: { status: 200 } }]\n";
const LIVE = "{ request: GET /live, expect: { status: 200 } }";

describe("an honest change loosens nothing", () => {
  // The last column says whether the base's file needs a run of its own.
  test.each<[string, Files, boolean]>([
    ["no change", {}, false],
    ["comments and spacing", drill("vars.id }}", "vars.id}} # by id", "Authorization", "authorization"), false],
    ["other spellings of a value", drill("total: 12", "total: 12.0", "maxLatency: 1s", "maxLatency: 1000ms"), false],
    ["keys in another order", drill("status: 503, names: db", "names: [db], status: 503"), false],
    ["a renamed scenario", drill("name: outage", "name: db down"), false],
    ["swapped names", drill("name: outage", "name: x", "name: order", "name: outage", "name: x", "name: order"), false],
    ["a renamed capture", drill("{ id: $.id }", "{ order: $.id }", "vars.id", "vars.order"), false],
    ["a capture renamed in before", { ...config("token: $", "jwt: $"), ...drill("vars.token", "vars.jwt") }, false],
    [
      "a moved file",
      {
        [DRILL]: undefined,
        "src/order.json": undefined,
        "b/b.drill.yml": BASE[DRILL],
        "b/order.json": '{"sku":"A1"}\r\n',
      },
      false,
    ],
    ["a new scenario at the end", drill(BUDGETS, NEW + BUDGETS), false],
    ["a new step at the end", drill(BUDGETS, `      - ${LIVE}\n${BUDGETS}`), false],
    ["a restart at the end", drill(BUDGETS, `      - restart: true\n      - ${LIVE}\n${BUDGETS}`), true],
    ["a new scenario at the start", drill(OUTAGE, NEW + OUTAGE), true],
    ["a scenario moved to another file", { ...drill(OUTAGE, ""), "b.drill.yaml": HEAD + OUTAGE }, true],
    ["a step under a fault", insert(LIVE, "- heal: db"), true],
    ["another outage first", insert(`fault: { db: hang }\n      ${UNDER_FAULT} }\n      - heal: db`, "- fault"), true],
    ["tighter limits", drill("maxLatency: 1s", "maxLatency: 500ms", ", eventually: 10s", ""), true],
    ["more expectations", drill("{ status: 201 }", "{ status: 201, json: { ok: true } }"), true],
    ["a new field that is ignored", drill("total: 12", "total: 12, at: 5", "[$.etag]", "[$.etag, $.at]"), true],
    ["what was free, recorded anew", drill("etag: abc", "etag: xyz", "[a, b]", "[b, a]"), true],
    ["a placeholder made exact", drill("${{ any.uuid }}", "0b0e7d1c-52a1-4a53-9f0e-0c9c6d0a7a11"), true],
    ["a placeholder that became a capture", drill("any.uuid", "vars.id"), true],
    ["another indexed query", drill("select a from", "select a and b from"), true],
    ["a tighter budget", drill("name: draft", "name: first draft", "limit: 30s", "limit: 20s, samples: 9"), false],
    ["a new dependency", config("  tax:", "  queue: { type: redis, critical: false, aliases: [jobs] }\n  tax:"), false],
    [
      "new variables",
      variable("STRIPE_KEY: sk_test_1\n    LATEST: 1\n    TEST_USER: ana\n    TEST_DB: ${{ db.url }}"),
      false,
    ],
    ["a name that only holds a probe's", variable("NO_REPLY_DELIVERY: a\n    IGNORE_ALREADY_PAID: 1"), false],
    ["another folder under tmp", config("}}/cache", "}}/other"), false],
    ["a renamed variable", config("DATABASE_URL", "DB_URL", "POOL: 5", "POOL: 9"), false],
    [
      "set-up",
      config("  live:", "  setup: npm run seed:firedrill\n  live:", "before:", "before:\n  - run: npm run seed"),
      false,
    ],
    [
      "more traffic, in another order",
      config("  - request: GET /stock\n", "", "traffic:", "traffic:\n  - request: GET /stock\n  - request: GET /new"),
      false,
    ],
    [
      "a sequence in which each answer says what the base's did",
      config(
        "json: { name: Oslo }",
        'answers: [{ json: { name: Oslo } }, { json: { name: Oslo, id: "${{ uuid }}" } }]',
      ),
      false,
    ],
    ["a stub that says more", config("name: Oslo } }", "name: Oslo, zip: 1 } }, { request: GET /zip }"), false],
    ["stricter settings", config("critical: false", "critical: true", "  live:", "  detectWithin: 1s\n  live:"), false],
    ["a moved document", { ...config("api.yaml", "spec.yaml"), "api.yaml": undefined, "spec.yaml": API }, false],
    [
      "a new status",
      edit(BASE, "api.yaml", '        "200"', '        "404": { description: none }\n        "200"'),
      false,
    ],
  ])("%s", async (_, changes, isReplayed) => {
    const { loosenings, strict } = await reviewOf(changes);
    expect(loosenings).toEqual([]);
    const branch = projectOf({ ...BASE, ...changes });
    expect(strict.config).toEqual(branch.config);
    expect(strict.drills.length - branch.drills.length).toBe(isReplayed ? 1 : 0);
  });
});

describe("the digest", () => {
  const loosened = drill("status: 503", "status: 500");

  test("outlives edits that loosen nothing", async () => {
    const edited = edit(loosened, DRILL, "name: outage", "name: renamed", "- fault", `- ${LIVE}\n      - fault`);
    const moved = { [DRILL]: undefined, "src/b.drill.yaml": `# Moved\n${edited[DRILL]}`, ...variable("LOG: debug") };
    expect(await digest(loosened)).toMatch(/^[\da-f]{32}$/);
    expect(await digest(moved)).toBe(await digest(loosened));
  });

  test("differs for each loosening, and for each further one", async () => {
    const changes = [
      {},
      loosened,
      drill("status: 503", "status: 200"),
      edit(loosened, DRILL, "names: db, ", ""),
      { ...loosened, ...config("[API_KEY]", "[]") },
      config("node tax.js", "node a.js"),
      config("node tax.js", "node b.js"),
      { "src/order.json": "1" },
      { "src/order.json": "2" },
    ];
    const digests = await Promise.all(changes.map(digest));
    expect(digests[0]).toBeNull();
    expect(new Set(digests).size).toBe(changes.length);
  });
});

describe("what judges the code", () => {
  test("is as strict as the base, and starts as the branch does", async () => {
    const { strict } = await reviewOf(
      config(
        ...["type: postgres", "type: postgres, critical: false, tolerates: [hang], aliases: [ok]"],
        ...["  ready: /ready\n", "  setup: migrate\n  detectWithin: 1m\n", "POOL: 5", "POOL: 9"],
        ...["  - request: GET /stock\n", "", "ready-pooled: error", "crash: off", "[API_KEY]", "[]"],
        ...["Bearer mallory", "Bearer guest"],
      ),
    );
    expect(strict.config).toMatchObject({
      service: { setup: "migrate", env: { POOL: "9" }, detectWithin: 3000, ready: { path: "/ready" } },
      dependencies: [{ critical: true, tolerates: [], aliases: [] }, {}, {}, {}],
      traffic: [{ path: "/orders" }, { path: "/stock" }],
      rules: { crash: "error", "ready-pooled": "error" },
      secrets: ["API_KEY"],
      stranger: { headers: { authorization: "Bearer mallory" } },
    });
  });

  test("sends the base's body file", async () => {
    const { strict } = await reviewOf({ "src/order.json": "changed" });
    const step = strict.drills[1]?.scenarios[1]?.steps[0];
    expect(step?.kind === "request" && strict.read(`src/${step.file}`)?.toString()).toBe(BASE["src/order.json"]);
  });

  test("once approved, has the change and still leaves out a new step", async () => {
    const changes = drill("status: 503", "status: 500", "- fault", `- ${LIVE}\n      - fault`);
    const { approved } = await reviewOf(changes);
    const steps = approved.drills[1]?.scenarios[0]?.steps ?? [];
    expect(steps.map((step) => (step.kind === "request" ? step.expect?.status : step.kind))).toEqual([
      200,
      "fault",
      500,
      "heal",
      200,
    ]);
  });
});
