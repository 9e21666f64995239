/** Every way a request can fail. There is one status for each thing that the caller can do next. */
export const PROBLEMS = {
  invalid_request: {
    status: 400,
    title: "The request is not valid",
    next: "Correct the request and send it again.",
  },
  request_too_large: {
    status: 400,
    title: "The request is too large",
    next: "Shorten the prompt or the context.",
  },
  token_missing: {
    status: 401,
    title: "The bridge needs its token",
    next: "Open a new panel link, or send the token as `Authorization: Bearer TOKEN`.",
  },
  token_invalid: {
    status: 401,
    title: "The bridge does not accept this token",
    next: "Open a new panel link, or send the token from BRIDGE_TOKEN or the state folder's token file.",
  },
  host_forbidden: {
    status: 403,
    title: "The bridge does not answer to this name",
    next: "Use the address that the bridge printed when it started.",
  },
  origin_forbidden: {
    status: 403,
    title: "Other pages may not call the bridge",
    next: "Use the bridge's own panel, or a script that sends no Origin header.",
  },
  not_found: { status: 404, title: "There is no such route", next: "See /openapi.yaml for the routes." },
  method_not_allowed: {
    status: 405,
    title: "The route does not take this method",
    next: "Use a method from the Allow header.",
  },
  draft_empty: {
    status: 422,
    title: "The agent wrote nothing",
    next: "Try again, or say more about what you want.",
  },
  draft_refused: {
    status: 422,
    title: "The agent declined to write this",
    next: "Read its reply, then edit it or reword the prompt.",
  },
  draft_unparseable: {
    status: 422,
    title: "The agent's reply is not usable text",
    next: "Keep what you can of its reply, or try again.",
  },
  draft_truncated: {
    status: 422,
    title: "The draft was cut short",
    next: "Finish the text yourself, or ask for something shorter.",
  },
  internal_error: {
    status: 500,
    title: "The bridge hit a bug of its own",
    next: "Report it, with the error that the bridge printed.",
  },
  agent_failed: {
    status: 502,
    title: "The agent failed",
    next: "Read the agent's message, then try again.",
  },
  agent_protocol: {
    status: 502,
    title: "The agent's output was not understood",
    next: "Update the agent and firedrill, or use --agent-command.",
  },
  agent_used_tools: {
    status: 502,
    title: "The agent tried to use a tool",
    next: "Put everything it needs in the prompt or the context, then try again.",
  },
  card_compile_failed: {
    status: 502,
    title: "The agent did not produce a voice card",
    next: "Check that the sources hold your writing, then rebuild the card.",
  },
  agent_not_installed: {
    status: 503,
    title: "The agent is not installed",
    next: "Install the agent, then try again.",
  },
  agent_not_logged_in: {
    status: 503,
    title: "The agent is not logged in",
    next: "Log the agent in, then try again.",
  },
  agent_rate_limited: {
    status: 503,
    title: "The agent has reached its usage limit",
    next: "Wait for the limit to reset, or start the bridge with another --agent.",
  },
  sources_missing: {
    status: 503,
    title: "There are no writing samples to read",
    next: "Put Markdown or text files that you wrote in the --sources folder.",
  },
  state_unwritable: {
    status: 503,
    title: "The bridge cannot write its files",
    next: "Free some disk space, or check that the --state and temporary folders are writable.",
  },
  busy: { status: 503, title: "The bridge is busy", next: "Wait for earlier drafts to finish, then try again." },
  shutting_down: { status: 503, title: "The bridge is stopping", next: "Start the bridge again, then retry." },
  compile_timeout: {
    status: 504,
    title: "Compiling the voice card took too long",
    next: "Try again, use fewer sources, or raise --compile-budget.",
  },
  draft_timeout: {
    status: 504,
    title: "Drafting took too long",
    next: "Try again, or raise --request-budget.",
  },
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

/** The members that only some problems have; openapi.yaml describes each. */
export interface ProblemExtras {
  next_step?: string;
  errors?: { pointer: string; detail: string }[];
  raw_text?: string;
  reason?: ProblemCode;
  exit_code?: number | null;
  agent_version?: string;
  stderr_tail?: string;
  retry_after_s?: number;
  budget?: "compile" | "request";
  budget_ms?: number;
  elapsed_ms?: number;
}

/** A failure that the caller is told about. Its JSON is an RFC 9457 body. */
export class Problem extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly extras: ProblemExtras = {},
  ) {
    super(detail);
  }

  get status(): number {
    return PROBLEMS[this.code].status;
  }

  toJSON(): object {
    const { code, status, message: detail } = this;
    const { title, next } = PROBLEMS[code];
    const type = `/problems/${code.replaceAll("_", "-")}`;
    return { type, title, status, detail, code, next_step: next, retryable: status >= 422, ...this.extras };
  }
}

/** The system's code for an error, such as ENOENT, or else its message. */
export function causeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? (error as Error).message;
}
