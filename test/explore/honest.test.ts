/** Services that `explore` must pass. */
import { describe, expect, it } from "vitest";
import { missing, which } from "../support/needs.js";
import { cellsOf, explore, found, shop } from "./support.js";

const NO_STRANGER = expect.stringContaining("Ownership was not tried");

it("passes the careful shop, with its saga, its keyed retry, its refund and its best-effort write", async () => {
  const report = await explore(shop(), "", "--strict");
  expect([found(report), report.exitCode, report.complete]).toEqual([[], 0, true]);
  const cells = cellsOf(report);
  expect(new Set(cells.map(({ route }) => route)).size).toBe(11);
  expect(cells.filter(({ verdict }) => verdict !== "passed")).toEqual([]);
  const textOf = (route: string, call: string, way: string) =>
    cells.find((cell) => cell.route === route && cell.call === call && cell.way === way)?.text;
  expect(textOf("POST /redemptions", "COMMIT", "error")).toBe("503, then 200");
  expect(textOf("POST /redemptions", "COMMIT", "lost")).toBe("503, then 409");
  expect(textOf("POST /orders", "POST /charges", "lost")).toBe("201");
  expect(cells.filter(({ way }) => way === "hang").map(({ route, dependency }) => `${route} ${dependency}`)).toEqual([
    "POST /users db",
    "POST /orders payments",
    "POST /donations payments",
    "GET /prices payments",
  ]);
});

describe.concurrent("passes", () => {
  it("an outbox, and leaves its worker's calls alone", async () => {
    const report = await explore(shop("place an order"), "outbox");
    expect(found(report)).toEqual([]);
    const verdictsOf = (name: string) => cellsOf(report).flatMap(({ call, verdict }) => (call === name ? verdict : []));
    expect(verdictsOf("INSERT INTO outbox")).toEqual(["passed", "passed", "passed"]);
    expect(verdictsOf("POST /receipts")).toEqual(["not tried", "not tried", "not tried"]);
  });

  it("a listener that writes only sometimes, and says what it left out", async () => {
    const report = await explore(shop("sign up"), "sometimes");
    expect(found(report)).toEqual([]);
    expect(report.notes.map(({ message }) => message)).toEqual([
      expect.stringContaining("left out: db.events added"),
      NO_STRANGER,
    ]);
  });

  it("a row that only a fresh process writes, whose call is failed all the same", async () => {
    const report = await explore(shop("sign up"), "cached-row");
    expect(found(report)).toEqual([]);
    const cells = cellsOf(report).filter(({ call }) => call === "INSERT INTO rates");
    expect(cells.map(({ verdict }) => verdict)).toEqual(["passed", "passed", "passed", "passed"]);
  });

  it("an error that is told under a 200", async () => {
    const report = await explore(shop("rename"), "error-in-200");
    expect(found(report)).toEqual([]);
    expect(cellsOf(report).find(({ call }) => call === "UPDATE profiles")?.text).toBe("200, then 200");
  });

  it("a drill that counts on the ids of a fresh database", async () => {
    const sandbox = shop("rename").edit("shop.drill.yaml", /"PUT .*?"/, "GET /users/1");
    const report = await explore(sandbox.edit("shop.drill.yaml", "json: { name: Ada }, ", ""), "", "--jobs", "1");
    expect([found(report), report.complete, report.explored.length]).toEqual([[], true, 2]);
  });

  const UNREAD = `${which("redis-server", "valkey-server")} --bind 127.0.0.1 --port $PORT --save '' --rename-command CLIENT ''`;
  const UNSEEN = [
    expect.stringMatching(/^A write to cache .* cannot be seen/),
    expect.stringContaining("a fresh world for each trial"),
  ];
  it.skipIf(missing("redis")).each([
    ["in one world", {}, []],
    ["that cannot be read, from a fresh world each time, and says what it cannot see", { start: UNREAD }, UNSEEN],
  ])("a counter in a Redis %s", async (_, entry, notes) => {
    const sandbox = shop("no such purchase").link("ioredis");
    sandbox.edit(
      "firedrill.yaml",
      "dependencies:",
      `    REDIS_URL: \${{ cache.url }}\ndependencies:\n  cache: ${JSON.stringify({ type: "redis", ...entry })}`,
    );
    sandbox.edit("shop.drill.yaml", /.*POST \/users.*\n/, "");
    sandbox.edit(
      "server.js",
      '"GET /orders/*": ({ id }) =>',
      `"GET /orders/*": async ({ id }) => (await cache.incr("visits")) > 3 ? [429, {}] :`,
    );
    const client = `import Redis from "ioredis";
      const cache = process.argv[2] ? null : new Redis(process.env.REDIS_URL, { commandTimeout: 1500 }).on("error", () => {});`;
    const report = await explore(sandbox.edit("server.js", "const ignore", `${client}\nconst ignore`));
    expect(found(report)).toEqual([]);
    const tried = cellsOf(report).filter(({ way, verdict }) => way === "lost" && verdict === "passed");
    expect(tried.map(({ call }) => call)).toEqual(["INCR", "SELECT FROM orders"]);
    expect(report.notes.map(({ message }) => message)).toEqual([...notes, NO_STRANGER]);
  });
});
