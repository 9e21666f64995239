/** Why a reply ended before the model had finished it. */
export type Stop = "refused" | "truncated";

export interface Failure {
  type: "failed";
  message: string;
  /** Set only on positive evidence. Without it, the message is searched for some. */
  cause?: "login" | "limit" | "tool";
  retryAfterSeconds?: number;
}

/** What one line of an agent's output means. `done` and `failed` end the run. */
export type AgentEvent =
  /** More of the reply. */
  | { type: "text"; text: string }
  /** A whole message, which replaces the reply so far. */
  | { type: "message"; text: string }
  /** `text`, where the agent gives it, is the whole reply. */
  | { type: "done"; text?: string; stop?: Stop }
  | Failure;

/** How to drive one program. An adapter keeps no state and starts nothing. */
export interface Agent {
  name: string;
  /** A name to find on the PATH, or an absolute path. */
  program: string;
  /** What the user should do when it is missing, and when it is logged out. */
  advice: { install: string; login: string };
  /** Tools off, and the prompt on stdin: an argument would be too small, and visible to other users. */
  launch(prompt: string): { args: string[]; stdin: string; env?: Record<string, string> };
  /** Reads one JSON line of stdout. Without it, stdout is the reply and exit 0 ends it. */
  read?(event: unknown): AgentEvent | undefined;
  /** Reads one line of stderr, for a failure that the program would otherwise sit on. */
  readLog?(line: string): Failure | undefined;
  /** Undoes in the reply whatever `launch` had to do to the prompt. */
  restore?(reply: string): string;
}

/** Replaces the coding instructions, for the programs that allow it. */
export const WRITER_ROLE = "You are a ghostwriter. You have no tools. Answer with the requested text alone.";

/** The value at a dotted path in parsed JSON, whose shape changes between an agent's versions. */
export function valueAt(json: unknown, path: string): unknown {
  return path.split(".").reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], json);
}

/** The string at a dotted path, or "" where there is none. */
export function textAt(json: unknown, path: string): string {
  const value = valueAt(json, path);
  return typeof value === "string" ? value : "";
}
