import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { edit } from "../guard/support/files.js";
import { CLI, ENV, Folder, removeFolders, repositoryOf, under } from "../guard/support/repository.js";
import { DRILL, SERVICE, WRONG_TOTAL } from "../guard/support/service.js";

afterAll(removeFolders);

const BUG = edit(SERVICE, "server.mjs", ...WRONG_TOTAL);
const CLAUDE = ".claude/settings.json";
const read = (folder: Folder, file: string) => readFileSync(join(folder.path, file), "utf8");

async function stop(folder: Folder, payload: object = {}, args = ["claude"], env = {}) {
  const input = JSON.stringify({ session_id: "one", cwd: folder.path, stop_hook_active: true, ...payload });
  const { code, stdout, stderr } = await folder.cli(["hook", "run", ...args], { input, env });
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

describe.concurrent("hook install", () => {
  const command = (agent: string) => `hook run ${agent} --timeout 540s || exit 1`;
  const group = (timeout: number) => [{ hooks: [{ type: "command", timeout }] }];

  test.for<[string, string, object]>([
    ["claude", CLAUDE, { hooks: { Stop: group(570) } }],
    ["codex", ".codex/hooks.json", { hooks: { Stop: group(570) } }],
    ["gemini", ".gemini/settings.json", { hooks: { AfterAgent: group(570_000) } }],
    ["cursor", ".cursor/hooks.json", { version: 1, hooks: { stop: [{ timeout: 570 }] } }],
  ])("for %s can be repeated and undone", async ([agent, file, shape], { expect }) => {
    const repository = repositoryOf(SERVICE);
    expect((await repository.cli(["hook", "install", agent], { cwd: "src" })).code).toBe(0);
    const text = read(repository, file);
    expect(JSON.parse(text)).toMatchObject(shape);
    expect(text).toContain(command(agent));

    expect((await repository.cli(["hook", "install", agent])).stdout).toContain("already has the hook");
    expect(read(repository, file)).toBe(text);
    await repository.cli(["hook", "uninstall", agent]);
    expect(existsSync(join(repository.path, `.${agent}`))).toBe(false);
  });

  test.for([
    ["the settings", CLAUDE, "../shared/settings.json"],
    ["their folder", ".claude", "shared"],
  ] as const)("is undone through a link to %s, which stays", async ([, link, target], { expect }) => {
    const repository = repositoryOf({ ...SERVICE, "shared/settings.json": "{}\n" });
    mkdirSync(dirname(join(repository.path, link)), { recursive: true });
    symlinkSync(target, join(repository.path, link));
    await repository.cli(["hook", "install", "claude"]);
    expect(read(repository, "shared/settings.json")).toContain(command("claude"));

    expect(await repository.cli(["hook", "uninstall", "claude"])).toMatchObject({ code: 0, stderr: "" });
    expect(readlinkSync(join(repository.path, link))).toBe(target);
    expect(read(repository, "shared/settings.json")).toBe("{}\n");
  });

  test("keeps other settings, hooks, comments, tabs and line ends", async ({ expect }) => {
    const theirs = { model: "m", hooks: { Stop: [{ hooks: [{ type: "command", command: "make lint" }] }] } };
    const text = `// Ours\n${JSON.stringify(theirs, null, "\t")}\n`.replaceAll("\n", "\r\n");
    const repository = repositoryOf({ ...SERVICE, [CLAUDE]: text });
    await repository.cli(["hook", "install", "claude"]);
    await repository.cli(["hook", "install", "claude", "--base", "main"]);
    expect(read(repository, CLAUDE).match(/make lint|hook run.*/g)).toEqual([
      "make lint",
      expect.stringContaining("--base main"),
    ]);
    expect(read(repository, CLAUDE)).not.toMatch(/[^\r]\n|^ /m);
    await repository.cli(["hook", "uninstall", "claude"]);
    expect(read(repository, CLAUDE)).toBe(text);
  });

  test.for([
    ['{\n  "model": "m"\n  "x": 1\n}', /settings.json:3[\s\S]*comma expected|comma expected[\s\S]*settings.json:3/],
    ['{ "hooks": { "Stop": {} } }', /hooks.Stop is a list/],
    ['{ "hooks": {}, "hooks": {} }', /twice/],
    ["[]", /should hold an object/],
  ] as const)("leaves %j alone, and says why", async ([text, why], { expect }) => {
    const repository = repositoryOf({ ...SERVICE, [CLAUDE]: text });
    expect(await repository.cli(["hook", "install", "claude"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(why),
    });
    expect(read(repository, CLAUDE)).toBe(text);
  });

  test.for([
    [["install", "claud"], 'Did you mean "claude"?'],
    [["install", "claude", "--base", "trunk"], '"trunk" is no branch'],
    [["install", "claude", "--timeout", "5"], "with a unit"],
    [["run", "claude", "--approve", "0123"], "--approve"],
  ] as const)("refuses %j", async ([args, why], { expect }) => {
    expect(await repositoryOf(SERVICE).cli(["hook", ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(why),
    });
  });

  test("writes a command for each project that works from any folder of any checkout", async ({ expect }) => {
    const repository = repositoryOf({
      ...under("my api", SERVICE),
      ...under("web", SERVICE),
      ".gitignore": "node_modules",
    });
    mkdirSync(join(repository.path, "node_modules/.bin"), { recursive: true });
    symlinkSync(CLI, join(repository.path, "node_modules/.bin/firedrill"));
    for (const cwd of ["my api", "web"]) await repository.cli(["hook", "install", "claude"], { cwd });
    const entries = JSON.parse(read(repository, CLAUDE)).hooks.Stop;
    expect(entries).toHaveLength(2);
    const { command } = entries[0].hooks[0];
    expect(command).not.toContain(repository.path);

    const cwd = join(repository.write(under("my api", BUG)).path, "web/src");
    const answer = execFileSync("sh", ["-c", command], {
      cwd,
      env: ENV,
      input: JSON.stringify({ cwd }),
      encoding: "utf8",
    });
    expect(JSON.parse(answer).reason).toContain("The work in my api is not done");
  });
});

describe.concurrent("the hook", () => {
  test("sends the agent back until the service is fixed, and then runs only after a change", async ({ expect }) => {
    const starts = join(new Folder({ starts: "" }).path, "starts");
    const counting = edit(SERVICE, "firedrill.yaml", "start: node", `start: echo >> "${starts}"; node`);
    const repository = repositoryOf({ ...SERVICE, ...counting }).write(BUG);
    const answer = await stop(repository);
    expect(answer).toEqual({ decision: "block", reason: expect.stringMatching(/mismatch[\s\S]*quote.drill.yaml:5/) });

    expect(await stop(repository.write({ ...BUG, ...edit(SERVICE, DRILL, "12", "18") }))).toMatchObject({
      reason: expect.stringMatching(/try 2 of 3[\s\S]*weakened[\s\S]*Only a maintainer/),
    });
    expect(await stop(repository.write({ ...SERVICE, ...counting }))).toEqual({});
    expect(repository.git("status", "--porcelain", "--ignored")).toBe("");

    const count = readFileSync(starts).length;
    expect(await stop(repository.commit())).toEqual({});
    expect(readFileSync(starts).length).toBe(count);
    expect((await stop(repository.write(BUG))).reason).toContain("try 1 of 3");
  });

  test("gives up aloud after three tries, for that session alone", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).write({ [DRILL]: "scenarios: [" });
    for (const words of ["try 1", "try 2", "last try"]) expect((await stop(repository)).reason).toContain(words);
    expect(await stop(repository)).toEqual({ systemMessage: expect.stringMatching(/gave up[\s\S]*quote.drill.yaml/) });
    expect(await stop(repository)).toEqual({ systemMessage: expect.stringContaining("still fails") });
    expect((await stop(repository, { session_id: "two" })).decision).toBe("block");
  });

  test("blocks when it runs out of time", async ({ expect }) => {
    const repository = repositoryOf({ ...SERVICE, "server.mjs": "setInterval(() => {}, 1000);" });
    expect((await stop(repository, {}, ["gemini", "--timeout", "1s"])).reason).toContain("timed out after 1s");
  });

  test("answers Cursor in its own terms and once, though it runs Claude Code's hook too", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).write({ [DRILL]: "scenarios: [" });
    const payload = { conversation_id: "c", generation_id: "g", workspace_roots: [repository.path], loop_count: 0 };
    const answers = await Promise.all(
      ["claude", "cursor"].map((agent) => stop(repository, { ...payload, status: "completed" }, [agent])),
    );
    expect(answers.flatMap(Object.keys)).toEqual(["followup_message"]);
    expect(await stop(repository, { ...payload, generation_id: "h", status: "aborted" }, ["cursor"])).toEqual({});
  });

  test("verifies Cursor's own root among several, or else each that holds a project", async ({ expect }) => {
    const [plain, honest, broken] = [repositoryOf({}), repositoryOf(SERVICE), repositoryOf(SERVICE).write(BUG)];
    const workspace_roots = [plain.path, honest.path, broken.path];
    const from = (folder: Folder) => stop(folder, { conversation_id: folder.path, workspace_roots }, ["cursor"]);
    expect(await from(honest)).toEqual({});
    for (const folder of [broken, new Folder()]) expect((await from(folder)).followup_message).toContain("mismatch");
  });

  test("stands aside only for FIREDRILL_HOOK=off and for an agent that is waiting", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).write({ [DRILL]: "scenarios: [" });
    expect(await stop(repository, {}, ["claude"], { FIREDRILL_HOOK: "off" })).toEqual({});
    expect(await stop(repository, { background_tasks: [{}] })).toEqual({
      systemMessage: expect.stringContaining("not verified"),
    });
    const { stdout } = await repository.cli(["hook", "run", "codex"], { input: "not JSON" });
    expect(JSON.parse(stdout).decision).toBe("block");
  });

  test("verifies without a base outside a repository", async ({ expect }) => {
    const env = { XDG_STATE_HOME: new Folder().path };
    expect((await stop(new Folder({ ...SERVICE, ...BUG }), {}, ["claude"], env)).reason).toContain("mismatch");
  });
});
