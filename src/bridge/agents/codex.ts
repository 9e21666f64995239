import { type Agent, type AgentEvent, textAt } from "./agent.js";

/** Codex has no one switch for tools. Given as settings, since `--disable` rejects a name that a version lacks. */
const FEATURES_OFF = [
  "shell_tool",
  "unified_exec",
  "code_mode_host",
  "view_image",
  "image_generation",
  "browser_use",
  "computer_use",
  "multi_agent",
  "multi_agent_v2",
  "sleep_tool",
  "tool_suggest",
  "goals",
  "apps",
  "plugins",
  "hooks",
];
const SETTINGS = [
  'web_search="disabled"',
  'approval_policy="never"',
  "agents.enabled=false",
  "tools.experimental_request_user_input.enabled=false",
  ...FEATURES_OFF.map((feature) => `features.${feature}=false`),
];
/** Codex 0.177.3 still lists `exec`, `wait` and `send_message_to_user_async`, so a reported tool call ends the run. */
const TOOL_ITEMS = ["command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search"];

export const codex: Agent = {
  name: "codex",
  program: "codex",
  advice: {
    install: "Run `npm install -g @openai/codex`, then try again.",
    login: "Run `codex login`, then try again.",
  },
  launch: (stdin) => ({
    args: [
      "exec",
      "--json",
      "--skip-git-repo-check",
      "--ephemeral",
      // The user's config.toml would bring their MCP servers. The login is kept.
      "--ignore-user-config",
      "--sandbox=read-only",
      ...SETTINGS.flatMap((setting) => ["-c", setting]),
    ],
    stdin,
  }),
  read(event): AgentEvent | undefined {
    const item = textAt(event, "item.type");
    if (TOOL_ITEMS.includes(item)) return { type: "failed", cause: "tool", message: item };
    // An event of the type "error" is left alone: it is also how Codex says that it is reconnecting.
    switch (textAt(event, "type")) {
      case "item.completed":
        return item === "agent_message" ? { type: "message", text: textAt(event, "item.text") } : undefined;
      case "turn.completed":
        return { type: "done" };
      case "turn.failed":
        return readError(textAt(event, "error.message"));
    }
  },
};

/** It reports an unfinished reply as an error of its own, though the model did answer. */
function readError(message: string): AgentEvent {
  if (message.includes("reason: max_output_tokens")) return { type: "done", stop: "truncated" };
  if (message.includes("reason: content_filter")) return { type: "done", stop: "refused" };
  return { type: "failed", message };
}
