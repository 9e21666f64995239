import type { Readable } from "node:stream";

export interface LogLine {
  /** On the `performance.now()` clock. */
  time: number;
  text: string;
}

const KEPT_LINES = 1000;
const LINE_LENGTH = 4000;

/** The first line of an exception or a panic, as the usual runtimes print it. */
const ERROR_HEADING = /^(\w*(Error|error|Exception)\b|panic:|thread .* panicked)/;

/** The latest lines of a process's output, in bounded memory. */
export class Log {
  #lines: LogLine[] = [];

  follow(stream: Readable): void {
    let partial = "";
    stream.setEncoding("utf8");
    stream.on("data", (chunk: string) => {
      const lines = (partial + chunk).split(/\r?\n/);
      partial = (lines.pop() ?? "").slice(0, LINE_LENGTH);
      for (const line of lines) this.#add(line);
    });
    stream.on("close", () => this.#add(partial));
  }

  since(time: number): LogLine[] {
    return this.#lines.slice(this.#lines.findLastIndex((line) => line.time < time) + 1);
  }

  tail(count = 20, since = 0): string[] {
    return this.since(since)
      .slice(-count)
      .map((line) => line.text);
  }

  /** The tail, or where an error's dump has pushed its heading out of that, the lines from the heading on. */
  lastWords(count = 12, since = 0): string[] {
    const lines = this.tail(KEPT_LINES, since);
    const heading = lines.findLastIndex((text) => ERROR_HEADING.test(text));
    const start = Math.max(0, Math.min(lines.length - count, heading < 0 ? Infinity : heading - 3));
    return lines.slice(start, start + count);
  }

  #add(text: string): void {
    if (text.trim() === "") return;
    this.#lines.push({ time: performance.now(), text: text.slice(0, LINE_LENGTH) });
    if (this.#lines.length > 2 * KEPT_LINES) this.#lines = this.#lines.slice(-KEPT_LINES);
  }
}
