import { assetPath } from "../asset.js";
import { type Agent, type AgentEvent, type Failure, textAt } from "./agent.js";

export const gemini: Agent = {
  name: "gemini",
  program: "gemini",
  advice: {
    install: "Run `npm install -g @google/gemini-cli`, then try again.",
    login: "Run `gemini` and sign in, then try again.",
  },
  launch: (prompt) => ({
    args: [
      "--output-format=stream-json",
      // The folder is our own, and empty.
      "--skip-trust",
      `--policy=${assetPath("agents/deny-all.toml")}`,
      "--extensions=none",
      "--allowed-mcp-server-names=none",
    ],
    // "@path" would attach that file. The backslash reaches the model, which may copy it: see `restore`.
    stdin: prompt.replaceAll("@", "\\@"),
  }),
  restore: (reply) => reply.replaceAll("\\@", "@"),
  read(event): AgentEvent | undefined {
    switch (textAt(event, "type")) {
      case "message":
        // The prompt comes back too, as the user's message.
        return textAt(event, "role") === "assistant" ? { type: "text", text: textAt(event, "content") } : undefined;
      case "tool_use":
        return { type: "failed", cause: "tool", message: textAt(event, "tool_name") };
      case "error":
        return textAt(event, "severity") === "error" ? readError(textAt(event, "message")) : undefined;
      case "result":
        if (textAt(event, "status") === "success") return { type: "done" };
        return { type: "failed", message: textAt(event, "error.message") };
    }
  },
  // It would try ten times, for minutes, with nothing on stdout. One retry rides out a burst.
  readLog(line): Failure | undefined {
    if (!/^Attempt [2-9] failed with status 429/.test(line)) return undefined;
    return { type: "failed", cause: "limit", message: "The model's API answered 429 twice." };
  },
};

/** It reports an unusable reply as an error of its own, though the model did answer. */
function readError(message: string): AgentEvent {
  if (/model returned (an empty|reasoning thoughts)/i.test(message)) return { type: "done" };
  if (/response was truncated/i.test(message)) return { type: "done", stop: "truncated" };
  if (/response was blocked/i.test(message)) return { type: "done", stop: "refused" };
  return { type: "failed", message };
}
