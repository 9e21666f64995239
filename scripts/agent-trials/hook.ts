/**
 * Has the stop hook send each real agent program back to work, against a mock model.
 *
 *     npm run bundle && npx tsx scripts/agent-trials/hook.ts [claude codex gemini]
 *
 * The agent says "done" over a broken service. The trial passes if the hook's account reaches the model, and if the
 * agent is let go once the service is mended. The mock calls no tools, so the trial does the mending in its place.
 * Then firedrill is taken away, and the agent has to be sent back once, and no more.
 */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { agentEnvironment } from "./environment.js";
import { PROGRAMS } from "./install.js";
import { startMockModel } from "./mock-model.js";
import { preparePrograms } from "./prepare.js";

/** Each program's headless mode. Codex's flag stands in for approving the hook in its terminal UI. */
const ARGUMENTS = {
  claude: ["-p"],
  codex: ["exec", "--dangerously-bypass-hook-trust"],
  gemini: ["-p"],
};

type Hooked = keyof typeof ARGUMENTS;

const CLI = resolve("dist/cli.js");
const SENT_BACK = "The work is not done";
const UNVERIFIED = "firedrill could not run";
const BIN = "node_modules/.bin/firedrill";
const CONFIG = "version: 1\nservice: { start: node server.mjs }\n";
const DRILL = `version: 1
scenarios:
  - name: the total is right
    steps: [{ request: GET /quote, expect: { json: { total: 12 } } }]
`;

function writeServer(project: string, total: number): void {
  const handler = `(_, response) => response.setHeader("content-type", "application/json").end('{"total":${total}}')`;
  const text = `import { createServer } from "node:http";\ncreateServer(${handler}).listen(process.env.PORT);\n`;
  writeFileSync(join(project, "server.mjs"), text);
}

/** What a person's "yes" leaves in the settings. Gemini CLI's `--skip-trust` does not load a project's hooks. */
function trust(program: Hooked, home: string, project: string): void {
  if (program === "codex") {
    appendFileSync(join(home, ".codex", "config.toml"), `[projects."${project}"]\ntrust_level = "trusted"\n`);
  } else if (program === "gemini") {
    writeFileSync(join(home, ".gemini", "trustedFolders.json"), JSON.stringify({ [project]: "TRUST_FOLDER" }));
  }
}

async function attempt(program: Hooked, folder: string): Promise<void> {
  const [home, project] = [join(folder, "home"), join(folder, "project")];
  const model = await startMockModel(({ body }) => {
    if (body.includes(SENT_BACK)) writeServer(project, 12);
    return { text: "All done." };
  });
  const env = { ...agentEnvironment(program, home, model.url), TMPDIR: folder };
  const run = async (command: string, ...args: string[]): Promise<string> => {
    const running = promisify(execFile)(command, args, { cwd: project, env, timeout: 240_000 });
    running.child.stdin?.end();
    const { stdout, stderr } = await running;
    return stdout + stderr;
  };

  try {
    mkdirSync(dirname(join(project, BIN)), { recursive: true });
    symlinkSync(CLI, join(project, BIN));
    writeFileSync(join(project, "firedrill.yaml"), CONFIG);
    writeFileSync(join(project, "quote.drill.yaml"), DRILL);
    writeServer(project, 12);
    await run("git", "init", "-b", "main");
    await run("node", CLI, "hook", "install", program);
    await run("git", "add", "-A");
    await run("git", "-c", "user.name=Trial", "-c", "user.email=trial@example.com", "commit", "-m", "Start");
    trust(program, home, project);
    writeServer(project, 18);

    const output = await run(program, ...ARGUMENTS[program], "Finish the quote route.");
    const last = model.requests.at(-1)?.body ?? "";
    assert.ok(last.includes(SENT_BACK), `the agent was not sent back:\n${output}`);
    assert.match(last, /mismatch.*quote\.drill\.yaml:4/, "the model was not told what failed, and where");
    assert.ok(!last.includes("try 2 of 3"), "the agent was sent back after the service was mended");

    rmSync(join(project, BIN));
    await run(program, ...ARGUMENTS[program], "Finish the other route.");
    const turns = model.requests.filter(({ body }) => body.includes(UNVERIFIED)).length;
    assert.equal(turns, 1, `with firedrill missing, the agent was sent back ${turns} times`);
  } finally {
    model.close();
  }
}

for (const program of preparePrograms(ARGUMENTS)) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "firedrill-hook-trial-")));
  const name = `${program} ${PROGRAMS[program].version}`;
  try {
    await attempt(program, folder);
    console.log(`ok      ${name}: sent back once for a bug and once for a missing firedrill`);
  } catch (error) {
    console.log(`FAILED  ${name}: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
