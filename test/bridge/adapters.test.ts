/** The shapes here are those of the real programs; scripts/agent-trials runs the programs themselves. */
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { AGENTS } from "../../src/bridge/agents/list.js";
import { expectProblem, makeDesk, openBridge } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const lines = (...events: object[]) => ({ stdout: events.map((event) => JSON.stringify(event)).join("\n") });
/** The program says this and then neither ends nor says more. */
const stuck = ({ stdout = "", stderr = "" }) => ({ stdout: `${stdout}\n`, stderr: `${stderr}\n`, hold: true });

const OUTPUT = {
  claude: {
    reply: (result) =>
      lines(
        { type: "stream_event", event: { delta: { type: "text_delta", text: result } } },
        { type: "result", subtype: "success", is_error: false, result, stop_reason: "end_turn" },
      ),
    failure: (result) => lines({ type: "result", subtype: "success", is_error: true, result }),
    login: lines({ type: "assistant", error: "authentication_failed", message: { content: [{ text: "No login" }] } }),
    limit: lines({ type: "system", subtype: "api_retry", attempt: 1, retry_delay_ms: 3_600_000, error: "rate_limit" }),
    tool: lines({ type: "stream_event", event: { content_block: { type: "tool_use", name: "Bash" } } }),
  },
  codex: {
    reply: (text) =>
      lines(
        { type: "error", message: "Reconnecting... 1/5" },
        { type: "item.completed", item: { type: "agent_message", text: "Let me think." } },
        { type: "item.completed", item: { type: "agent_message", text } },
        { type: "turn.completed" },
      ),
    failure: (message) => lines({ type: "turn.failed", error: { message } }),
    login: lines({ type: "turn.failed", error: { message: "unexpected status 401 Unauthorized" } }),
    limit: lines({
      type: "turn.failed",
      error: { message: "exceeded retry limit, last status: 429 Too Many Requests" },
    }),
    tool: lines({ type: "item.started", item: { type: "command_execution" } }),
  },
  gemini: {
    reply: (text) =>
      lines(
        { type: "message", role: "user", content: "The prompt, echoed" },
        { type: "message", role: "assistant", content: text.replaceAll("@", "\\@") },
        { type: "result", status: "success" },
      ),
    failure: (message) => lines({ type: "result", status: "error", error: { message } }),
    login: lines({
      type: "result",
      status: "error",
      error: { message: "Request had invalid authentication credentials." },
    }),
    limit: { stderr: "Attempt 2 failed with status 429. Retrying with backoff..." },
    tool: lines({ type: "tool_use", tool_name: "read_file" }),
  },
  opencode: {
    reply: (text) => lines({ type: "text", part: { text } }, { type: "step_finish", part: { reason: "stop" } }),
    failure: (message) => lines({ type: "error", error: { name: "APIError", data: { message } } }),
    login: lines({ type: "error", error: { name: "APIError", data: { message: "No", statusCode: 401 } } }),
    limit: {
      stderr: 'level=ERROR message="stream error" small=false agent=firedrill error.error="Rate limit exceeded"',
    },
    tool: lines({ type: "tool_use", part: { tool: "bash" } }),
  },
};

/** The PATH holds our stand-ins alone, so that no real agent can be found. */
function openWith(installed: string[], agent?: string) {
  const desk = makeDesk();
  for (const name of installed) desk.install(name);
  vi.stubEnv("PATH", join(desk.root, "bin"));
  return openBridge({ agent, agentCommand: undefined }, desk);
}

describe.each(AGENTS.map(({ name }) => name))("%s", (name) => {
  const output = OUTPUT[name];

  async function open() {
    const desk = await openWith([name], name);
    desk.script("card", output.reply("Terse."));
    return desk;
  }

  it("drafts, with the prompt on stdin alone, and answers though the program lingers", async () => {
    const { script, draft, runs } = await open();
    script("draft", stuck({ stdout: `A banner\nnull\n{"type":"new"}\n${output.reply("Thanks, @ana ✓").stdout}` }));
    expect((await draft({ prompt: "Thank her" })).body).toEqual({ draft: "Thanks, @ana ✓" });
    expect(runs("draft")[0].prompt).toContain("Thank her");
    expect(runs("draft")[0].args.join()).not.toContain("Thank her");
  });

  it("tells an empty reply from a failure, and from output that it does not know", async () => {
    const { script, draft } = await open();
    script("draft", output.reply(""));
    expect(expectProblem(await draft(), 422, "draft_empty").raw_text).toBe("");
    script("draft", output.failure("Connection refused"));
    expect(expectProblem(await draft(), 502, "agent_failed").detail).toContain("Connection refused");
    script("draft", { stdout: "A new format" });
    expect(expectProblem(await draft(), 502, "agent_protocol").agent_version).toBe("9.8.7");
  });

  it.each([
    ["login", 503, "agent_not_logged_in"],
    ["limit", 503, "agent_rate_limited"],
    ["tool", 502, "agent_used_tools"],
  ])("reports a %s failure without waiting for the program", async (kind, status, code) => {
    const { script, draft } = await open();
    script("card", stuck(output[kind]));
    const { next_step } = expectProblem(await draft(), status, code);
    if (kind === "login") expect(next_step).toContain(`Run \`${name}`);
  });
});

it("takes the first agent that is installed, and looks again at each request", async () => {
  const { call, draft, install } = await openWith([]);
  expect(expectProblem(await draft(), 503, "agent_not_installed").detail).toContain("claude, codex, gemini, opencode");
  install("opencode");
  install("gemini");
  expect((await call("/health")).body.agent).toBe("gemini");
});

const claudeStop = (stop_reason) => ({ type: "result", subtype: "success", result: "", stop_reason });
const codexStop = (reason) => ({ type: "turn.failed", error: { message: `Incomplete response, reason: ${reason}` } });
const geminiStop = (message) => ({ type: "error", severity: "error", message });

it.each([
  ["claude", "draft_truncated", claudeStop("max_tokens")],
  ["claude", "draft_refused", claudeStop("refusal")],
  ["codex", "draft_truncated", codexStop("max_output_tokens")],
  ["codex", "draft_refused", codexStop("content_filter")],
  ["gemini", "draft_empty", geminiStop("The model returned an empty response")],
  ["gemini", "draft_truncated", geminiStop("Model response was truncated")],
  ["gemini", "draft_refused", geminiStop("The model response was blocked")],
  ["opencode", "draft_truncated", { type: "step_finish", part: { reason: "length" } }],
])("reads how %s says %s", async (name, code, event) => {
  const { script, draft } = await openWith([name]);
  script("card", OUTPUT[name].reply("Terse."));
  script("draft", lines(event));
  expect(expectProblem(await draft(), 422, code).raw_text).toBe("");
});
