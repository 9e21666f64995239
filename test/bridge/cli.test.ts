import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { clientOf, expectProblem, isAlive, makeDesk, TOKEN, until } from "./support.js";

const ROOT = join(import.meta.dirname, "..", "..");
const MANUAL = readFileSync(join(ROOT, "docs", "bridge.md"), "utf8");
const run = promisify(execFile);

/** The PATH holds the desk's own programs alone: no real agent, and no real browser. */
function launch(desk, args: string[], env: object = {}) {
  const child = spawn(process.execPath, [join(ROOT, "dist", "cli.js"), "bridge", "--sources=sources", ...args], {
    cwd: desk.root,
    env: { HOME: desk.root, PATH: join(desk.root, "bin"), BRIDGE_TOKEN: TOKEN, ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
  return { child, output, exit: once(child, "close").then(([code]) => code) };
}

async function serve(desk, args: string[] = [], env: object = {}) {
  const launched = launch(desk, ["--agent-command=bin/model", ...args], env);
  const [, url] = await until(() => /^The bridge is listening on (\S+)\n.*#code=/s.exec(launched.output.stdout));
  return { ...launched, ...clientOf(url), url };
}

async function listenOnAnyPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { server, port: server.address().port };
}

describe("firedrill bridge", () => {
  it("answers the manual's request, and opens a link that does not hold the token", async () => {
    const desk = makeDesk();
    for (const name of ["open", "xdg-open"]) desk.write(`bin/${name}`, '#!/bin/sh\necho "$1" >opened\n', 0o755);
    const { url, output } = await serve(desk, [], { BRIDGE_TOKEN: "" });
    const [, curl] = /```sh\n(curl.*?)```/s.exec(MANUAL);
    const { stdout } = await run("/bin/sh", ["-c", curl.replace("~/", '"$HOME"/')], {
      env: { PATH: "/usr/bin:/bin", HOME: desk.root, PORT: new URL(url).port },
    });
    expect(JSON.parse(stdout)).toEqual({ draft: "Ships on Friday." });

    const opened = join(desk.root, "opened");
    const link = await until(() => existsSync(opened) && readFileSync(opened, "utf8"));
    const token = readFileSync(join(desk.root, ".local/state/firedrill/bridge/token"), "utf8").trim();
    expect(link).toContain(`${url}/#code=`);
    expect(link + output.stdout + output.stderr).not.toContain(token);
  });

  it("takes the port and budgets from the environment, unless a flag gives them", async () => {
    const desk = makeDesk();
    desk.script("card", { hold: true });
    const { server, port } = await listenOnAnyPort();
    const env = { PORT: String(port), BRIDGE_COMPILE_BUDGET_MS: "150" };
    const flagged = await serve(desk, ["--no-open", "--port=0", "--compile-budget=0.25s"], env);
    expect(expectProblem(await flagged.draft(), 504, "compile_timeout").budget_ms).toBe(250);

    const blocked = launch(desk, ["--no-open"], env);
    expect(await blocked.exit).toBe(2);
    expect(blocked.output.stderr).toContain(`Port ${port} is in use`);
    server.close();
    const { url, draft } = await serve(desk, ["--no-open"], env);
    expect(url).toBe(`http://127.0.0.1:${port}`);
    expect(expectProblem(await draft(), 504, "compile_timeout").budget_ms).toBe(150);
  });

  it.each([
    ["/bin/sh agent.sh 'a | b' run", "Hello a | b run", "sh"],
    ["bin/say 'my notes/a.txt'", "Hello ROOT/my notes/a.txt", "say"],
    ['WHO=you ./bin/say "$HOME" | /usr/bin/tr H J; echo Bye', "Jelloyou ROOT\nBye", "sh"],
  ])("runs the command %s from an empty folder", async (command, reply, agent) => {
    const desk = makeDesk();
    for (const file of ["agent.sh", "bin/say"]) desk.write(file, '#!/bin/sh\necho "Hello$WHO $*"\n', 0o755);
    for (const file of ["run", "my notes/a.txt"]) desk.write(file, "");
    const { draft, call } = await serve(desk, ["--no-open", `--agent-command=${command}`]);
    const { body } = await draft();
    expect(body.draft.replace(/\/.*bridge test \w+/, "ROOT")).toBe(reply);
    expect((await call("/health")).body.agent).toBe(agent);
  });

  it.each([
    ["SIGINT", 130],
    ["SIGTERM", 0],
    ["SIGKILL", null],
  ])("leaves no agent, and the old card and port, after %s in a compile", async (signal, exitCode) => {
    const desk = makeDesk();
    const { child, exit, rebuild, url } = await serve(desk, ["--no-open"]);
    await rebuild();
    desk.script("card", { stdout: "Half a", hold: true, child: true });
    rebuild().catch(() => {});
    const agent = await until(() => desk.runs()[1]);
    child.kill(signal);
    expect(await exit).toBe(exitCode);
    await until(() => !isAlive(agent.pid) && !isAlive(agent.child) && !existsSync(agent.cwd));
    const { call, url: restarted } = await serve(desk, ["--no-open"]);
    expect(restarted).toBe(url);
    expect((await call("/card")).body).toMatchObject({ state: "warm", card: "Brief and dry." });
  });

  it.each([
    [["--sources=nowhere"], {}, '"nowhere" are not a folder'],
    [["--agent=clod"], {}, "claude, codex, gemini, opencode"],
    [["--agent=claude", "--agent-command=model"], {}, "not both"],
    [["--agent-command= "], {}, "is empty"],
    [["--agent-command=model 'open"], {}, "cannot be split"],
    [["--port=http"], {}, "--port must be a whole number"],
    [["--port=70000"], {}, "from 0 to 65535"],
    [["--request-budget=90"], {}, "--request-budget must be a duration"],
    [["--state=card.json"], {}, "state folder"],
    [[], { BRIDGE_REQUEST_BUDGET_MS: "90s" }, "BRIDGE_REQUEST_BUDGET_MS must be a whole number"],
    [[], { BRIDGE_TOKEN: "two words" }, "no spaces"],
  ])("exits 2 for %j %j", async (args, env, words) => {
    const { exit, output } = launch(makeDesk(), ["--no-open", ...args], env);
    expect(await exit).toBe(2);
    expect(output.stderr.replace(/\s+/g, " ")).toContain(words);
    expect(output.stderr).not.toMatch(/^\s+at /m);
  });
});

it("runs the manual's use of firedrill/bridge, which then lets the process end", async () => {
  const { root, write } = makeDesk();
  write("writing/a.md", "Hello.");
  write("node_modules/.keep", "");
  symlinkSync(ROOT, join(root, "node_modules", "firedrill"));
  write("main.mjs", /```js\n(.*?)```/s.exec(MANUAL)[1]);
  const { stdout } = await run(process.execPath, ["main.mjs"], { cwd: root, env: { HOME: root } });
  expect(stdout).toMatch(/^http:\/\/127.0.0.1:\d+ http:.*#code=/);
});
