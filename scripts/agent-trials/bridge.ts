/**
 * Runs each of the bridge's adapters against the real program and a mock model.
 *
 *     npm run bundle && npx tsx scripts/agent-trials/bridge.ts [claude codex gemini opencode]
 */
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startBridge } from "../../src/bridge/index.js";
import { agentEnvironment } from "./environment.js";
import { PROGRAMS, type Program } from "./install.js";
import { type ModelReply, type ModelRequest, startMockModel } from "./mock-model.js";
import { preparePrograms } from "./prepare.js";

interface Trial {
  name: string;
  reply: ModelReply;
  loggedIn?: boolean;
  /** The problem's code; none for a draft. */
  code?: string;
}

const SAMPLE = "Morning all. Short one today.";
const DRAFT = "Thanks, @ana. It ships on Friday.";
const FILE_TEXT = "text-of-a-file-that-was-only-mentioned";
const TRIALS: Trial[] = [
  { name: "a draft", reply: { text: DRAFT } },
  { name: "an empty reply", reply: { text: "" }, code: "draft_empty" },
  { name: "no login", reply: { status: 401 }, loggedIn: false, code: "agent_not_logged_in" },
  { name: "a rejected key", reply: { status: 401 }, code: "agent_not_logged_in" },
  { name: "a rate limit", reply: { status: 429 }, code: "agent_rate_limited" },
];
/** No setting removes these. `exec` and `wait` are its code mode, which fails closed without its host. */
const TOOLS_LEFT: Partial<Record<Program, string[]>> = { codex: ["exec", "wait", "send_message_to_user_async"] };
const SCRATCH = tmpdir();

async function attempt(program: Program, trial: Trial, folder: string): Promise<void> {
  const [home, sources, mentioned] = [join(folder, "home"), join(folder, "sources"), join(folder, "mentioned.txt")];
  mkdirSync(sources);
  writeFileSync(join(sources, "sample.md"), SAMPLE);
  writeFileSync(mentioned, FILE_TEXT);
  const model = await startMockModel(({ body }) =>
    "text" in trial.reply && body.includes(SAMPLE) ? { text: "Brief and dry." } : trial.reply,
  );
  // Agents inherit the bridge's environment.
  for (const name of Object.keys(process.env)) if (!name.startsWith("FIREDRILL_")) delete process.env[name];
  Object.assign(process.env, agentEnvironment(program, home, model.url, { loggedIn: trial.loggedIn }), {
    TMPDIR: folder,
  });
  // The bridge has Codex skip config.toml, where the mock's address is.
  const agentArgs =
    program === "codex" ? ["-c", `openai_base_url="${model.url}/v1"`, "-c", "analytics.enabled=false"] : [];
  const bridge = await startBridge({ sources, agent: program, agentArgs, compileBudgetMs: 90_000 });
  try {
    const response = await fetch(`${bridge.url}/draft`, {
      method: "POST",
      headers: { authorization: `Bearer ${bridge.token}`, "content-type": "application/json" },
      body: JSON.stringify({ prompt: "/help Thank her", context: `See @${mentioned} for the date.` }),
    });
    const body = (await response.json()) as { code?: string; draft?: string };
    assert.equal(body.code, trial.code, JSON.stringify(body));
    if (trial.code) return;
    assert.equal(body.draft, DRAFT);
    checkRequests(program, model.requests);
  } finally {
    await bridge.close();
    model.close();
  }
}

function checkRequests(program: Program, requests: ModelRequest[]): void {
  const [compile, draft, ...more] = requests;
  assert.ok(compile?.body.includes(SAMPLE), "the samples did not reach the model");
  assert.ok(draft?.body.includes("/help Thank her"), "the prompt did not reach the model");
  assert.ok(!draft?.body.includes(FILE_TEXT), "a file that the context mentions was attached");
  assert.equal(more.length, 0, "the model was called more than twice");
  const tools = requests.flatMap(({ tools }) => tools).filter((tool) => !TOOLS_LEFT[program]?.includes(tool));
  assert.equal(tools.length, 0, `the model was offered tools: ${tools}`);
}

for (const program of preparePrograms(PROGRAMS)) {
  for (const trial of TRIALS) {
    const folder = mkdtempSync(join(SCRATCH, "firedrill-trial-"));
    const startedAt = performance.now();
    const failure = await attempt(program, trial, folder).catch((error: Error) => error);
    rmSync(folder, { recursive: true, force: true });
    const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
    console.log(`${failure ? "FAIL" : "ok  "} ${program} ${PROGRAMS[program].version}: ${trial.name} (${seconds} s)`);
    if (failure) {
      console.log(`     ${failure.message}`);
      process.exitCode = 1;
    }
  }
}
