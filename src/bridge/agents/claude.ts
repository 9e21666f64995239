import { type Agent, type AgentEvent, type Failure, type Stop, textAt, valueAt, WRITER_ROLE } from "./agent.js";

const CAUSES: Record<string, Failure["cause"]> = { authentication_failed: "login", rate_limit: "limit" };
const STOPS: Record<string, Stop> = { refusal: "refused", max_tokens: "truncated" };
/** The program retries ten times, for minutes. The first few may refresh a login or ride out a burst. */
const PATIENCE = { attempts: 3, delayMs: 10_000 };

export const claude: Agent = {
  name: "claude",
  program: "claude",
  advice: {
    install: "Run `npm install -g @anthropic-ai/claude-code`, then try again.",
    login: "Run `claude auth login`, then try again.",
  },
  launch: (content) => ({
    args: [
      "--print",
      "--input-format=stream-json",
      "--output-format=stream-json",
      "--verbose",
      "--include-partial-messages",
      "--tools=",
      "--strict-mcp-config",
      // No hooks, plugins or CLAUDE.md. Unlike --bare, it keeps a subscription's login.
      "--safe-mode",
      "--no-session-persistence",
      `--system-prompt=${WRITER_ROLE}`,
    ],
    // Without client_composed, "@path" in the text would attach that file and "/name" would run a command.
    stdin: `${JSON.stringify({ type: "user", message: { role: "user", content }, parent_tool_use_id: null, client_composed: true })}\n`,
  }),
  read(event): AgentEvent | undefined {
    switch (textAt(event, "type")) {
      case "stream_event":
        return readStream(valueAt(event, "event"));
      case "system":
        return textAt(event, "subtype") === "api_retry" ? readRetry(event) : undefined;
      case "assistant": {
        const cause = CAUSES[textAt(event, "error")];
        return cause && { type: "failed", cause, message: textAt(event, "message.content.0.text") };
      }
      case "result":
        return readResult(event);
    }
  },
};

function readStream(event: unknown): AgentEvent | undefined {
  if (textAt(event, "content_block.type") === "tool_use") {
    return { type: "failed", cause: "tool", message: textAt(event, "content_block.name") };
  }
  return textAt(event, "delta.type") === "text_delta" ? { type: "text", text: textAt(event, "delta.text") } : undefined;
}

function readRetry(event: unknown): Failure | undefined {
  const cause = CAUSES[textAt(event, "error")];
  const delayMs = Number(valueAt(event, "retry_delay_ms"));
  const longWait = delayMs > PATIENCE.delayMs;
  if (!cause || !(longWait || Number(valueAt(event, "attempt")) >= PATIENCE.attempts)) return undefined;
  const message = `The model's API answered ${valueAt(event, "error_status")} (${textAt(event, "error")}).`;
  return { type: "failed", cause, message, retryAfterSeconds: longWait ? Math.ceil(delayMs / 1000) : undefined };
}

function readResult(event: unknown): AgentEvent {
  const text = textAt(event, "result");
  const stop = STOPS[textAt(event, "stop_reason")];
  // An API failure also has the subtype "success", with its message where the reply would be.
  const succeeded = textAt(event, "subtype") === "success" && valueAt(event, "is_error") !== true;
  if (succeeded || stop === "refused") return { type: "done", text, stop };
  return { type: "failed", message: text || textAt(event, "errors.0") || textAt(event, "subtype") };
}
