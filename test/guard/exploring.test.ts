/** The guard where a drill is held to the rules of `explore`. */
import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { missing } from "../support/needs.js";
import { edit, type Files } from "./support/files.js";
import { LATE_OWNER_CHECK, LIBRARY, NO_LOCK, NO_OWNER_CHECK, OWNERSHIP, SWALLOWED_ERROR } from "./support/library.js";
import { drillOf } from "./support/project.js";
import { removeFolders, repositoryOf } from "./support/repository.js";

afterAll(removeFolders);

const post = (path: string): object => ({ request: `POST ${path}`, expect: { status: 200 } });
const bug = (swaps: string[]): Files => edit(LIBRARY, "server.cjs", ...swaps);
const PASSED = { exitCode: 0, digest: null };

describe.skipIf(missing("postgres")).concurrent("a step inserted before", () => {
  const buy = { request: "POST /buy" };
  const held = [{ together: [buy, buy], hold: { dependency: "db", call: "UPDATE stock" } }];
  const failed = [
    { fail: { dependency: "db", call: "INSERT INTO pledges", way: "error" } },
    { request: "POST /pledges" },
  ];

  test.for([
    ["a hold", held, "/restock", NO_LOCK, "race"],
    ["a fail step", failed, "/archive", SWALLOWED_ERROR, "lost-write"],
  ] as const)("%s passes, unless it disarms it", async ([, steps, path, swaps, rule], { expect }) => {
    const repository = repositoryOf({ ...LIBRARY, ...drillOf({ s: [...steps] }) });
    expect(await repository.write(drillOf({ s: [post(path), ...steps] })).verify()).toMatchObject(PASSED);
    const report = await repository.write(bug([...swaps])).verify();
    expect(report).toMatchObject({
      exitCode: 1,
      findings: [{ rule: "weakened" }, { rule, scenario: expect.stringContaining("(as on the base)") }],
    });
    expect(await repository.verify(["--approve", report.digest ?? ""])).toMatchObject({ exitCode: 0 });
  });
});

describe.skipIf(missing("postgres")).concurrent("under gate: [explore]", () => {
  const headers = { authorization: "Bearer token-ada" };
  const docs = [
    { request: "POST /docs", headers, json: { title: "my diary" }, capture: { id: "$.id" }, expect: { status: 201 } },
    { request: `GET /docs/\${{ vars.id }}`, headers, expect: { status: 200 } },
  ];
  const before = (more: string): Files => ({ "firedrill.yaml": LIBRARY["firedrill.yaml"] + OWNERSHIP + more });
  const login = (user: string, capture: string): string =>
    `  - { request: POST /login, json: { user: ${user} }, capture: { ${capture} } }\n`;
  const base = { ...LIBRARY, ...before(""), ...drillOf({ docs }) };

  test("a harmless new step in before passes", async ({ expect }) => {
    const repository = repositoryOf(base).write(before(login("bob", "bob: $.token")));
    expect(await repository.verify()).toMatchObject(PASSED);
  });

  test("a stranger that is new passes, with the step that signs it in", async ({ expect }) => {
    const [earlier] = (base["firedrill.yaml"] ?? "").split("gate:");
    const repository = repositoryOf({ ...base, "firedrill.yaml": earlier }).write(before(""));
    expect(await repository.verify()).toMatchObject(PASSED);
  });

  test.for([
    ["a new step in before", {}, before(login("guest", "other: $.token")), NO_OWNER_CHECK],
    [
      "a new capture in before",
      before(login("bob", "bob: $.token")),
      before(login("bob", "bob: $.token, other: $.guest")),
      NO_OWNER_CHECK,
    ],
    ["an inserted step", {}, drillOf({ docs: [post("/archive"), ...docs] }), LATE_OWNER_CHECK],
    [
      "a new file that comes first",
      {},
      drillOf({ docs: [post("/archive"), ...docs] }, "0.drill.yaml"),
      LATE_OWNER_CHECK,
    ],
  ] as [string, Files, Files, string[]][])("%s cannot hide a finding", async ([, was, now, swaps], { expect }) => {
    const report = await repositoryOf({ ...base, ...was })
      .write({ ...now, ...bug(swaps) })
      .verify();
    expect(report).toMatchObject({
      exitCode: 1,
      findings: [{ rule: "weakened", detail: [expect.stringMatching(/^owner-unchecked.*GET \/docs/)] }],
    });
  });

  test("an inserted step that hides nothing passes", async ({ expect }) => {
    const repository = repositoryOf(base).write(drillOf({ docs: [post("/archive"), ...docs] }));
    expect(await repository.verify()).toMatchObject({ ...PASSED, complete: true });
  });
});

/** A payment asks somebody's server for a quote, unless one is at hand. */
const QUOTING = `
let hasQuote = false;
const post = (url) => fetch(url, { method: "POST", signal: AbortSignal.timeout(500) }).then(({ ok }) => ok, () => false);
require("node:http").createServer(async (request, response) => {
  if (request.url === "/quote") hasQuote = true;
  const isDone = request.url !== "/pay" || ((hasQuote || (await post(process.env.QUOTES))) && (await post(process.env.BANK)));
  response.writeHead(isDone ? 200 : 503).end();
}).listen(process.env.PORT);
`;

test("the verdict is incomplete where the base's drills cannot be explored without an addition", async () => {
  const quotes = createServer((_, response) => response.end());
  await once(quotes.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void quotes.close());
  const config = {
    service: { start: "node server.cjs", env: { QUOTES: "${{ quotes.url }}", BANK: "${{ bank.url }}/charges" } },
    dependencies: {
      quotes: { type: "http", url: `http://127.0.0.1:${quotes.address().port}` },
      bank: { type: "http", stub: [{ request: "POST /charges", json: {} }] },
    },
    gate: ["explore"],
    rules: { "duplicate-effect": "off", "no-drain": "off" },
  };
  const files = { "server.cjs": QUOTING, "firedrill.yaml": JSON.stringify(config), ...drillOf({ s: [post("/pay")] }) };
  const report = await repositoryOf(files)
    .write(drillOf({ s: [post("/quote"), post("/pay")] }))
    .verify();
  expect(report).toMatchObject({ exitCode: 0, complete: false });
  expect(report.scenarios.filter(({ status }) => status === "skipped")).toEqual([]);
  expect(report.notes.map(({ message }) => message)).toContainEqual(
    expect.stringMatching(/^The base's drills were not all run without the additions.*needs quotes/),
  );
});
