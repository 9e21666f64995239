/** One cause is one finding, with its own log and true advice: on real services. */
import { describe, expect, test } from "vitest";
import { RULES } from "../../src/core/rules.js";
import type { Finding } from "../../src/model/report.js";
import { causesOf } from "../../src/report/causes.js";
import { renderTerminal } from "../../src/report/terminal.js";
import { Sandbox } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { finding } from "./fixtures.js";

const scenarios = (...lists: string[][]) =>
  `version: 1\nscenarios:\n${lists
    .map((steps, index) => `  - name: s${index}\n    steps:\n${steps.map((step) => `      - ${step}\n`).join("")}`)
    .join("")}`;

describe.skipIf(missing("postgres"))("lost indexes", () => {
  const QUERIES = {
    one: "select * from orders where customer = 1",
    open: "select * from orders where customer = 1 and status = 'open'",
    count: "select count(*) from orders where customer = 2",
    joined: "select * from customers c join orders o on o.customer = c.id where c.id = 1",
    sku: "select * from orders where sku = 'a'",
  };
  const SCHEMA = `create table customers (id int primary key);
create table orders (id int primary key, customer int, status text, sku text);
create index by_customer on orders (customer); create index by_sku on orders (sku);`;

  test("are one finding each, which has every query and only its own log", async () => {
    const app = new Sandbox({
      "firedrill.yaml": `version: 1
service: { start: node server.cjs, env: { DATABASE_URL: "\${{ db.url }}" } }
dependencies: { db: { type: postgres } }\n`,
      "server.cjs": `const pool = new (require("pg").Pool)({ connectionString: process.env.DATABASE_URL }).on("error", () => {});
pool.query(${JSON.stringify(SCHEMA)} + (process.env.DROP ?? "")).then(() => require("node:http").createServer(async (request, response) => {
  console.log("serving", request.url);
  await pool.query(${JSON.stringify(QUERIES)}[request.url.slice(1)] ?? "select 1");
  response.end("fine");
}).listen(process.env.PORT, "127.0.0.1"));`,
      "a.drill.yaml": scenarios(
        ["request: GET /first"],
        ...Object.keys(QUERIES).map((name) => [`request: GET /${name}`, "request: GET /later"]),
      ),
    });
    app.link("pg");
    expect(await app.report(["record"])).toMatchObject({ exitCode: 0 });
    const report = await app.report(["verify"], { DROP: "drop index by_customer; drop index by_sku;" });
    const errors = report.findings.filter(({ severity }) => severity === "error");
    expect(errors.map(({ log }) => log)).toEqual(Object.keys(QUERIES).map((name) => [`serving /${name}`]));

    const [customer, sku, ...rest] = causesOf({ findings: errors });
    expect([customer.all.length, customer.elsewhere.length, sku.all.length, rest]).toEqual([4, 3, 1, []]);
    expect(customer.finding.detail.filter((line) => line.startsWith("select"))).toHaveLength(4);
    expect(sku.finding.next).toContain("(sku)");
    expect(renderTerminal(report, { color: false, width: 100 })).toContain("Failed  2 errors");
  });
});

describe("a service that logs each request", () => {
  const verify = (...lists: string[][]) =>
    new Sandbox({
      "firedrill.yaml": "version: 1\nservice: { start: node server.cjs }\n",
      "server.cjs": `require("node:http").createServer((request, response) => {
  if (request.url !== "/quiet") console.log(request.url === "/noisy" ? "Error: handled" : "serving " + request.url);
  if (request.url === "/exit") process.exit(1);
  if (request.url === "/cut") return request.socket.destroy();
  response.setHeader("content-type", "application/json");
  response.end(request.url === "/broken" ? "{" : '{"state":"done"}');
}).listen(process.env.PORT, "127.0.0.1");`,
      "a.drill.yaml": scenarios(...lists),
    }).report(["verify"]);

  test("a mismatch and a crash have no lines of earlier scenarios", async () => {
    const failing = (path: string) => [`{ request: GET ${path}, expect: { status: 404 } }`];
    const { findings } = await verify(
      ["{ request: GET /noisy, expect: { status: 200 } }"],
      failing("/a"),
      failing("/quiet"),
      failing("/exit"),
    );
    expect(findings.map(({ rule, route, log }) => [rule, route, log])).toEqual([
      ["crash", "GET /exit", ["serving /exit"]],
      ["mismatch", "GET /a", ["serving /a"]],
      ["mismatch", "GET /quiet", undefined],
      ["mismatch", "GET /exit", ["serving /exit"]],
    ]);
  });

  test("`record` is offered just where it would help", async () => {
    const old = "recorded: { status: 200, json: { state: ready } }";
    const cases: [string, string, RegExp | string][] = [
      ["/a", `expect: { eventually: 100ms }, ${old}`, /raise `eventually`.*run `firedrill record`/],
      ["/a", `expect: { status: 200 }, ${old}`, RULES.mismatch.fix],
      ["/a", `expect: { eventually: 100ms, json: { state: ready } }, ${old}`, /`expect` is.*will not change it/],
      ["/a", `expect: { status: 201 }, ${old}`, /`expect` is.*will not change it/],
      ["/a", `capture: { id: $.id }, ${old}`, /`capture`: `record` will not change it/],
      ["/broken", old, /malformed/],
      ["/cut", old, /no answer that `record` could pin/],
    ];
    const { findings } = await verify(...cases.map(([path, pins]) => [`{ request: GET ${path}, ${pins} }`]));
    expect(findings).toHaveLength(cases.length);
    for (const [index, [, , advice]] of cases.entries()) expect(findings[index].next).toMatch(advice);
  });
});

describe("findings that are worded differently", () => {
  const about = (rule: Finding["rule"], id: number, more: Partial<Finding> = {}) =>
    finding(rule, { message: `GET /orders/${id}`, route: "GET /orders/*", atStake: ["$.a"], line: id, ...more });
  const count = (...findings: Finding[]) => causesOf({ findings }).length;

  test.each(["mismatch", "effects-changed", "contract", "secret-leak", "data-leak", "added-field"] as const)(
    "are one %s if only the id differs",
    (rule) => {
      expect(count(about(rule, 1), about(rule, 2))).toBe(1);
      for (const other of [{ route: "GET /users/*" }, { atStake: ["$.b"] }, { diff: ["- $.a: 1"] }])
        expect(count(about(rule, 1), about(rule, 2, other))).toBe(2);
    },
  );

  test("are two leaks, though the same fault is on", () => {
    const under = { dependency: "db", fault: "down" };
    expect(count(about("data-leak", 1, under), about("data-leak", 2, { ...under, atStake: ["$.b"] }))).toBe(2);
  });
});
