import type { Agent, AgentEvent } from "./agent.js";

type Ending = Extract<AgentEvent, { type: "done" | "failed" }>;

/** In characters. These bound our memory when a program never stops printing. */
const LIMITS = { reply: 1_000_000, line: 16_000_000, log: 16_000 };

/** Follows one run's output, however it is split into chunks, up to its ending. */
export class Transcript {
  reply = "";
  ending: Ending | undefined;
  /** The end of stderr, and of any stdout that was not JSON. */
  log = "";
  private partial = { stdout: "", stderr: "" };

  constructor(
    private readonly agent: Agent,
    private readonly onText: (text: string) => void,
  ) {}

  /** Returns true once the run has an ending. */
  stdout(chunk: string): boolean {
    if (!this.agent.read) this.apply({ type: "text", text: chunk });
    else for (const line of this.lines("stdout", chunk)) this.readJson(line);
    return this.ending !== undefined;
  }

  /** Returns true once the run has an ending. */
  stderr(chunk: string): boolean {
    this.note(chunk);
    for (const line of this.lines("stderr", chunk)) this.apply(this.agent.readLog?.(line));
    return this.ending !== undefined;
  }

  /** Reads a last line that has no line break. */
  close(): void {
    if (this.partial.stdout) this.stdout("\n");
  }

  private lines(stream: "stdout" | "stderr", chunk: string): string[] {
    const [first, ...rest] = chunk.split("\n");
    const lines = [this.partial[stream] + first, ...rest];
    const unfinished = lines.pop() ?? "";
    this.partial[stream] = unfinished.length > LIMITS.line ? "" : unfinished;
    return lines;
  }

  private readJson(line: string): void {
    let event: unknown;
    try {
      event = JSON.parse(line);
    } catch {
      this.note(`${line}\n`);
      return;
    }
    this.apply(this.agent.read?.(event));
  }

  private note(text: string): void {
    this.log = (this.log + text).slice(-LIMITS.log);
  }

  private apply(event: AgentEvent | undefined): void {
    if (!event || this.ending) return;
    if (event.type === "done" || event.type === "failed") {
      this.ending = event;
      return;
    }
    const kept = event.type === "text" ? this.reply : "";
    const text = event.text.slice(0, LIMITS.reply - kept.length);
    this.reply = kept + text;
    this.onText(text);
    if (text.length < event.text.length) this.ending = { type: "done", stop: "truncated" };
  }
}
