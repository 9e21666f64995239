import { type Agent, type AgentEvent, type Failure, type Stop, textAt, valueAt, WRITER_ROLE } from "./agent.js";
import { causeIn } from "./failure.js";

const DENY_ALL = { "*": "deny" };
const CONFIG = {
  // The user's own setting could publish the session, and the card with it.
  share: "disabled",
  // An agent of our own, since permissions that the user gave the default one would outrank ours.
  agent: { firedrill: { mode: "primary", prompt: WRITER_ROLE, permission: DENY_ALL } },
};
const STOPS: Record<string, Stop> = { "content-filter": "refused", length: "truncated" };
const CAUSES: Record<string, Failure["cause"]> = { ProviderAuthError: "login", 401: "login", 429: "limit" };

export const opencode: Agent = {
  name: "opencode",
  program: "opencode",
  advice: {
    install: "Run `npm install -g opencode-ai`, then try again.",
    login: "Run `opencode auth login`, then try again.",
  },
  launch: (stdin) => ({
    // Given a title, it does not send the prompt to a second model to get one.
    args: [
      "run",
      "--pure",
      "--agent=firedrill",
      "--title=firedrill",
      "--format=json",
      "--print-logs",
      "--log-level=ERROR",
    ],
    stdin,
    env: { OPENCODE_PERMISSION: JSON.stringify(DENY_ALL), OPENCODE_CONFIG_CONTENT: JSON.stringify(CONFIG) },
  }),
  read(event): AgentEvent | undefined {
    switch (textAt(event, "type")) {
      case "text":
        return { type: "text", text: textAt(event, "part.text") };
      case "tool_use":
        return { type: "failed", cause: "tool", message: textAt(event, "part.tool") };
      case "step_finish":
        return { type: "done", stop: STOPS[textAt(event, "part.reason")] };
      case "error": {
        const name = textAt(event, "error.name");
        const cause = CAUSES[name] ?? CAUSES[String(valueAt(event, "error.data.statusCode"))];
        return { type: "failed", cause, message: textAt(event, "error.data.message") || name };
      }
    }
  },
  // On a rate limit it waits and retries with nothing on stdout, possibly for hours.
  readLog(line): Failure | undefined {
    const message = /message="stream error".* small=false .*error\.error="(.*)"/.exec(line)?.[1];
    return message && causeIn(message) === "limit" ? { type: "failed", cause: "limit", message } : undefined;
  },
};
