import { closeSync, mkdirSync, openSync, readFileSync, readSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { CallFailure } from "../../model/call.js";
import { isRunning } from "../../process/programs.js";
import { INTERVENTIONS } from "../calls/calls.js";
import type { PolledSource } from "../calls/log.js";
import { type Reporter, SKIPPED, UNKNOWN } from "../calls/reporter.js";
import type { Usage } from "../dependency.js";

/** A run that waits to be told its way waits about this long. Watching the file could fail for want of watches. */
const POLL_MS = 10;

const BLOCK = Buffer.alloc(4096);

/** The files through which a stand-in's script tells of its runs, and is told what to do with one. */
export interface RunFiles {
  /** Each run adds a line: its process id, a `!` if a fault touched it, and a `?` if it waits to be told its way. */
  list: string;
  /** Exists while runs are to wait. */
  armed: string;
  /** Holds `PID.args`, with a zero after each, and `PID.way`, with `run` or a `CallFailure`. */
  folder: string;
}

/** Reports the runs of one stand-in as calls. The script becomes the program, so how a run ends is not seen. */
export class Runs implements PolledSource {
  readonly files: RunFiles;
  readonly #list: number;
  readonly #timer = setInterval(() => this.catchUp(), POLL_MS).unref();
  /** Lines that have been read and not yet reported, and what has come of the next. */
  readonly #lines: string[] = [];
  #partial = "";
  #count = 0;
  #running: number[] = [];
  #isClosed = false;

  constructor(
    folder: string,
    private readonly program: string,
    private readonly reporter: Reporter,
  ) {
    this.files = { list: join(folder, "list"), armed: join(folder, "armed"), folder };
    mkdirSync(folder);
    this.#list = openSync(this.files.list, "w+");
    reporter.log.polled.add(this);
    this.wishesChanged();
  }

  usage(): Usage {
    this.catchUp();
    this.#running = this.#running.filter(isRunning);
    return { connections: this.#count, open: this.#running.length };
  }

  catchUp(): void {
    if (this.#isClosed) return;
    for (let size = readSync(this.#list, BLOCK); size > 0; size = readSync(this.#list, BLOCK)) {
      const lines = (this.#partial + BLOCK.toString("latin1", 0, size)).split("\n");
      this.#partial = lines.pop() ?? "";
      this.#lines.push(...lines);
    }
    for (let line = this.#lines.shift(); line; line = this.#lines.shift()) this.#report(line);
  }

  wishesChanged(): void {
    if (this.reporter.log.isArmed) writeFileSync(this.files.armed, "");
    else rmSync(this.files.armed, { force: true });
  }

  close(): void {
    if (this.#isClosed) return;
    this.catchUp();
    this.#isClosed = true;
    this.reporter.log.polled.delete(this);
    clearInterval(this.#timer);
    closeSync(this.#list);
  }

  #report(line: string): void {
    const { reporter } = this;
    const pid = Number.parseInt(line, 10);
    const waits = line.includes("?");
    if (++this.#count % 1000 === 0) this.#running = this.#running.filter(isRunning);
    this.#running.push(pid);
    reporter.note("traffic");
    if (line.includes("!")) reporter.note("fault-met");
    const { call, released } = reporter.begin(reporter.connection(), {
      asked: { kind: "command", name: basename(this.program), ...this.#takeArguments(pid) },
      possible: waits ? INTERVENTIONS : undefined,
    });
    const proceed = (way: CallFailure | "run"): void => {
      if (waits && !this.#isClosed) writeFileSync(join(this.files.folder, `${pid}.way`), `${way}\n`);
      if (way === "error") reporter.end(call, { kind: "error", code: "1" });
      else reporter.end(call, way === "cut" ? SKIPPED : UNKNOWN);
    };
    const way = call.intervention ?? "run";
    if (way === "hang") reporter.end(call, SKIPPED);
    if (way === "hang" || way === "hold") void released?.then(() => proceed(way === "hang" ? "cut" : "run"));
    else proceed(way);
  }

  #takeArguments(pid: number): { args: string[]; isPartial?: true } {
    const file = join(this.files.folder, `${pid}.args`);
    try {
      const args = readFileSync(file, "utf8").split("\0").slice(1, -1);
      rmSync(file);
      return { args };
    } catch {
      // Runs in separate namespaces can have the same id, and so share a file.
      return { args: [], isPartial: true };
    }
  }
}
