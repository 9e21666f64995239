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
