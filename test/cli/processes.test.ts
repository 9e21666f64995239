/** Starting, stopping and cleaning up. */

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, vi } from "vitest";
import { drill, service } from "../fixtures/projects.js";
import { type Sandbox, verdict } from "../support/cli.js";
import { missing } from "../support/needs.js";

const OK = { "a.drill.yaml": drill("request: GET /, expect: { status: 200 }") };
const PATIENTLY = { timeout: 60_000, interval: 100 };

function processes() {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent]) => ({ pid, parent }));
}

function descendantsOf(root: number | undefined) {
  const all = processes();
  const family = new Set([String(root)]);
  for (const pid of family) for (const child of all.filter(({ parent }) => parent === pid)) family.add(child.pid);
  return family;
}

async function stranger() {
  const state = { visits: 0 };
  const server = createServer((_, response) => response.end(String(++state.visits)));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return Object.assign(state, { server, port: (server.address() as AddressInfo).port });
}

describe.concurrent("a run that proves nothing never exits 0", () => {
  it("with no drills", async () => {
    expect(await service("json({})").report(["verify"])).toMatchObject({ exitCode: 2, ok: false, complete: false });
  });

  it.each([
    [["--grep", "nothing like it"], "No scenario's name matches"],
    [["--grep", "("], "--grep takes a regular expression"],
    [["elsewhere"], "There is no drill at elsewhere"],
    [["--jobs", "0"], "must be a whole number"],
    [["--shard", "3/2"], "There is no shard 3 of 2"],
    [["--shard", "3/3"], "has nothing to run"],
    [["--colour"], "unknown option"],
    [["--config", "gone.yaml"], "There is no config file"],
  ])("with %j", async (args, message) => {
    const report = await service("json({})", { files: OK }).report(["verify", ...args]);
    expect(report).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining(message) } });
  });

  it.each(["", ", expect: { eventually: 1s, headers: {}, contains: [] }"])(
    "with a step that compares nothing%s",
    async (expectation) => {
      const report = await service("json({})", {
        files: { "a.drill.yaml": drill(`request: GET /${expectation}`) },
      }).report(["verify"]);
      expect(report).toMatchObject({ exitCode: 2, error: { file: "a.drill.yaml", line: 5 } });
    },
  );

  it.each([
    ["echo last words; exit 1", "exited with code 1 before it listened"],
    ["echo last words", "exited with code 0 before it listened"],
    ["echo last words; sleep 600", "did not listen on 127.0.0.1"],
  ])("with the start command `%s`", async (command, message) => {
    const project = service("", { files: OK, config: `  startTimeout: ${command.includes("sleep") ? "2s" : "60s"}` });
    const { exitCode, error } = await project.edit("firedrill.yaml", "node server.js", command).report(["verify"]);
    expect({ exitCode, error }).toMatchObject({
      exitCode: 3,
      error: { message: expect.stringContaining(message), line: 3, log: ["last words"] },
    });
  });

  it("with a setup that fails, a `before` that fails, or a probe that is not there", async () => {
    for (const config of [
      "  setup: exit 7",
      "before: [{ request: POST /login }]",
      "  ready: /typo\n  detectWithin: 100ms",
    ]) {
      expect(await service("json({}, 404)", { files: OK, config }).report(["verify"])).toMatchObject({ exitCode: 3 });
    }
  });

  it("with a stranger on the service's port, who is neither asked nor ended", async () => {
    const other = await stranger();
    const report = await service("json({})", { files: OK, config: `  port: ${other.port}` }).report(["verify"]);
    expect(report).toMatchObject({ exitCode: 3, error: { message: expect.stringContaining("another process holds") } });
    expect([other.visits, other.server.listening]).toEqual([0, true]);
    other.server.close();
  });
});

describe.concurrent("the service", () => {
  it("is started again on another port when a stranger takes the first in the gap", async () => {
    const prelude = `if (!fs.existsSync("port")) { fs.writeFileSync("port", process.env.PORT); while (!fs.existsSync("taken")) await sleep(20); await sleep(500); }`;
    const project = service("json({})", { files: OK, prelude });
    const running = project.report(["verify"]);
    await vi.waitUntil(() => existsSync(project.path("port")) && project.read("port"), PATIENTLY);
    let visits = 0;
    const thief = createServer((_, response) => response.end(String(++visits)));
    thief.listen(Number(project.read("port")), "127.0.0.1", () => project.write({ taken: "" }));
    expect([verdict(await running), visits]).toEqual([{ exitCode: 0, rules: [] }, 0]);
    thief.close();
  });

  it("cannot keep the run from ending by leaving a daemon behind", async () => {
    const daemon = `const { pid } = require("child_process").spawn("sleep", ["600"], { detached: true, stdio: "inherit" });
      require("fs").writeFileSync("pid", String(pid)); process.exit();`;
    const project = service("json({})", { files: { ...OK, "daemon.cjs": daemon } }).edit(
      "firedrill.yaml",
      "node",
      "node daemon.cjs && node",
    );
    expect((await project.report(["verify"])).ok).toBe(true);
    const left = processes().filter(({ pid }) => pid === project.read("pid"));
    for (const { pid } of left) process.kill(Number(pid));
    expect(left).toHaveLength(process.platform === "linux" ? 0 : 1);
  });

  it("may listen on whichever loopback address localhost is", async () => {
    expect((await service("json({})", { files: OK, host: "localhost" }).report(["verify"])).ok).toBe(true);
  });

  it("gets its files, an empty tmp at each restart, and captures as variables and never as shell text", async () => {
    const project = service(
      `const seen = fs.readdirSync(process.env.DIR); fs.writeFileSync(process.env.DIR + "/mark", "");
       json({ seen, ini: fs.readFileSync(process.env.DIR + "/app.ini", "utf8"), nasty: "'; touch pwned; $(touch pwned) \\"" })`,
      {
        config: `  env: { DIR: "\${{ tmp }}" }\n  files: { app.ini: app.tmpl }`,
        files: {
          "app.tmpl": "port=${{ port }} $${{ kept }}",
          "a.drill.yaml": drill(
            `request: GET /, expect: { json: { seen: [app.ini], ini: "port=\${{ port }} $\${{ kept }}" } }, capture: { nasty: $.nasty }`,
            "request: GET /, expect: { json: { seen: [app.ini, mark] } }",
            "restart: true",
            "request: GET /, expect: { json: { seen: [app.ini] } }",
            `run: "printf %s \${{ vars.nasty }} > out"`,
            "run: echo no good; exit 3",
          ),
        },
      },
    );
    const { findings } = await project.report(["verify"]);
    expect(findings).toMatchObject([
      { rule: "mismatch", line: 10, message: "The command exited with code 3.", detail: ["no good"] },
    ]);
    expect([project.read("out"), existsSync(project.path("pwned"))]).toEqual([
      `'; touch pwned; $(touch pwned) "`,
      false,
    ]);
  });
});

describe.skipIf(missing("postgres", "redis")).concurrent("nothing stays behind", () => {
  /** A wrapper script, a server that ignores SIGTERM, a helper in a session of its own, and three dependencies. */
  async function stubborn(status: number) {
    const project = service(
      `fs.writeFileSync("asked", ""); while (!fs.existsSync("go")) await sleep(20); json({}, ${status})`,
      {
        files: OK,
        prelude: `process.on("SIGTERM", () => {});
        (await import("node:child_process")).spawn("sleep", ["600"], { detached: true, stdio: "ignore" });`,
        config: `  requestTimeout: 2m
dependencies:
  db: { type: postgres, critical: false }
  cache: { type: redis, critical: false }
  other: { type: http, critical: false, start: node server.js }`,
      },
    ).edit("firedrill.yaml", "start: node server.js", "start: sh -c 'node server.js; true'");
    mkdirSync(project.path("temp"));
    // Under root the database runs as another user.
    await Promise.all([project.root, project.path("temp")].map((folder) => chmod(folder, 0o755)));
    return project;
  }

  const proceed = (project: Sandbox) => void project.write({ go: "" });
  it.each([
    ["success", 200, 0, undefined],
    ["failure", 404, 1, undefined],
    ["Ctrl-C", 200, 130, "SIGINT"],
    ["kill -9", 200, null, "SIGKILL"],
  ] as const)("after %s", async (_, status, code, signal) => {
    const project = await stubborn(status);
    const { child, done } = project.start(["verify", "--json"], { TMPDIR: project.path("temp") });
    await vi.waitUntil(() => existsSync(project.path("asked")), PATIENTLY);
    const family = descendantsOf(child.pid);
    expect(family.size).toBeGreaterThan(8);
    expect(readdirSync(project.path("temp"))).toHaveLength(1);

    if (signal) child.kill(signal);
    else proceed(project);
    const result = await done;
    expect(result.code).toBe(code);
    if (code !== null) expect(JSON.parse(result.stdout).exitCode).toBe(code);
    await vi.waitFor(() => {
      expect(processes().filter(({ pid }) => family.has(pid))).toEqual([]);
      expect(readdirSync(project.path("temp"))).toEqual([]);
    }, PATIENTLY);
  });
});
