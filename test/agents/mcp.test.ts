import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, expect, test } from "vitest";
import { edit } from "../guard/support/files.js";
import { CLI, ENV, Folder, removeFolders, repositoryOf } from "../guard/support/repository.js";
import { DRILL, HEAD, LYING_READY, OUTAGE, SERVICE, WRONG_TOTAL } from "../guard/support/service.js";

const repository = repositoryOf({ ...SERVICE, "other/firedrill.yaml": "" });
const client = new Client({ name: "test", version: "1" });

beforeAll(() =>
  client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd: repository.path, env: ENV }),
  ),
);

afterAll(async () => {
  await client.close();
  removeFolders();
});

async function call(name: string, input: Record<string, unknown> = {}) {
  const { content, structuredContent, isError } = await client.callTool(
    { name, arguments: input },
    { timeout: 150_000 },
  );
  return {
    text: content.map((part) => (part.type === "text" ? part.text : "")).join(),
    data: structuredContent,
    isError,
  };
}

test("offers six tools, and none that edits or approves", async () => {
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "list_drills",
    "verify",
    "explore",
    "audit",
    "explain_rule",
    "add_drill",
  ]);
  for (const input of [{ approve: ["0123"] }, { base: "HEAD" }])
    expect((await call("verify", input)).isError).toBe(true);
});

test("tells the client which tools can lead to any command being run", async () => {
  const { tools } = await client.listTools();
  const marked = tools.filter(({ annotations }) => annotations?.destructiveHint && annotations.openWorldHint);
  expect(marked.map(({ name }) => name)).toEqual(["verify", "explore", "audit", "add_drill"]);
  expect(tools.filter(({ annotations }) => annotations?.readOnlyHint)).toHaveLength(2);
});

test("gives the brief as structured content too, and a long report only when asked", async () => {
  const scenario = (_: unknown, i: number) =>
    `  - { name: n${i}, steps: [{ request: GET /${i}, expect: { status: 200 } }] }\n`;
  repository.write({ "many.drill.yaml": HEAD + Array.from({ length: 60 }, scenario).join("") });
  const [short, full] = [await call("verify"), await call("verify", { full: true })];
  repository.write({ "many.drill.yaml": undefined });
  expect(short.data).toMatchObject({
    brief: short.text,
    ok: false,
    exitCode: 1,
    findings: [{ rule: "mismatch", file: "many.drill.yaml" }],
    omitted: { findings: 59 },
  });
  expect(JSON.stringify(short.data).length).toBeLessThan(5000);
  expect(full.data).toMatchObject({ brief: full.text });
  expect(full.data).toHaveProperty("findings.length", 60);
  expect(full.data).toHaveProperty("scenarios.length", 63);
  expect(full.data).not.toHaveProperty("omitted");
});

test("lists the drills and explains a rule", async () => {
  expect((await call("list_drills")).text).toContain(`pricing (http, critical)\n${DRILL}:3 a quote`);
  expect((await call("explain_rule", { rule: "ready-lies" })).text).toContain("load balancer");
  expect((await call("explain_rule", { rule: "nonsense" })).isError).toBe(true);
});

test("verifies the files as they are now, against the base", async () => {
  repository.write({ ...edit(SERVICE, "server.mjs", ...WRONG_TOTAL), ...edit(SERVICE, DRILL, "12", "18") });
  expect(await call("verify")).toMatchObject({
    text: expect.stringContaining("weakened"),
    data: { ok: false, exitCode: 1 },
  });
  repository.write(SERVICE);
  expect(await call("verify")).toMatchObject({
    text: expect.stringContaining("Passed"),
    data: { ok: true, complete: true },
  });
});

test("audits", async () => {
  repository.write(edit(SERVICE, "server.mjs", ...LYING_READY));
  const { text, data } = await call("audit", { faults: ["down"], dependencies: ["pricing"] });
  repository.write(SERVICE);
  expect(text).toContain("ready-lies");
  expect(data).toMatchObject({ matrix: [{ dependency: "pricing", fault: "down", verdict: "failed" }] });
});

test("adds a drill, such as the example in its description", async () => {
  const { tools } = await client.listTools();
  const example = tools.at(-1)?.description?.split("Example:\n")[1] ?? "";
  const content = example.replace(/\bdb\b/g, "pricing");
  expect(await call("add_drill", { path: "src/new/orders.drill.yaml", content })).toMatchObject({ isError: undefined });
  expect(readFileSync(join(repository.path, "src/new/orders.drill.yaml"), "utf8")).toBe(content);
});

test("replaces no drill, and writes none that verify would not find or accept", async () => {
  const outside = new Folder();
  symlinkSync(outside.path, join(repository.path, "link"));
  const refusal = async (path: string, content = HEAD + OUTAGE) => {
    const { text, isError } = await call("add_drill", { path, content });
    return isError && text;
  };

  expect(await refusal(DRILL)).toContain("already exists");
  expect(readFileSync(join(repository.path, DRILL), "utf8")).toBe(SERVICE[DRILL]);
  const places = [
    "firedrill.yml",
    ".git/a.drill.yaml",
    "other/a.drill.yaml",
    "link/a.drill.yaml",
    join(outside.path, "a.drill.yaml"),
  ];
  for (const path of places) expect(await refusal(path)).toContain("would not find");
  expect(readdirSync(outside.path)).toEqual([]);

  expect(await refusal("a.drill.yaml", HEAD + OUTAGE.replace("{ pricing", "{ prices"))).toMatch(
    /^a.drill.yaml:5: Unknown dependency/,
  );
  expect(await refusal("a.drill.yaml", `${HEAD}  - { name: a, steps: [{ request: GET / }] }`)).toContain(
    "checks nothing",
  );
  expect(existsSync(join(repository.path, "a.drill.yaml"))).toBe(false);
});

test("ends when the client leaves", async () => {
  expect(await repository.cli(["mcp"])).toMatchObject({ code: 0, stdout: "" });
});

test("explores, and names the call that was failed", async () => {
  const { text, data } = await call("explore", { grep: "a quote" });
  expect(text).toMatch(/^firedrill explore: /);
  expect(data).toMatchObject({ command: "explore", explored: [{ calls: [{ dependency: "pricing" }] }] });
});
