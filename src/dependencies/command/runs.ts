import { closeSync, mkdirSync, openSync, readFileSync, readSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { CallFailure, CallOutcome } from "../../model/call.js";
import { isRunning } from "../../process/programs.js";
import { INTERVENTIONS } from "../calls/calls.js";
import type { PolledSource } from "../calls/log.js";
import { type Reporter, SKIPPED, UNKNOWN } from "../calls/reporter.js";
import type { Usage } from "../dependency.js";
import { RunInput } from "./input.js";
import { copierScript, type InputFiles } from "./input-script.js";

/** A run that waits to be told its way waits about this long. Watching the file could fail for want of watches. */
const POLL_MS = 10;

const BLOCK = Buffer.alloc(4096);

/** The files through which a stand-in's script tells of its runs, and is told what to do with one. */
export interface RunFiles extends InputFiles {
  /**
   * Each run adds a line: its process id, a `!` if a fault touched it, a `?` if it waits to be told its way, and the
   * mark of its input.
   */
  list: string;
  /** Exists while runs are to wait. */
  armed: string;
  /** Holds `PID.args`, with a zero after each, and `PID.way`, with `run` or a `CallFailure`. */
  folder: string;
}

function setFlag(file: string, isSet: boolean): void {
  if (isSet) writeFileSync(file, "");
  else rmSync(file, { force: true });
}

/** Reports the runs of one stand-in as calls. The script becomes the program, so how a run ends is not seen. */
export class Runs implements PolledSource {
  readonly files: RunFiles;
  readonly #list: number;
  readonly #timer = setInterval(() => this.catchUp(), POLL_MS).unref();
  /** Lines that have been read and not yet reported, and what has come of the next. */
  readonly #lines: string[] = [];
  readonly #inputs = new Set<RunInput>();
  #partial = "";
  #count = 0;
  #running: number[] = [];
  #isClosed = false;

  constructor(
    folder: string,
    private readonly program: string,
    private readonly reporter: Reporter,
  ) {
    const file = (name: string): string => join(folder, name);
    this.files = { list: file("list"), armed: file("armed"), wanted: file("wanted"), copier: file("copier"), folder };
    mkdirSync(folder);
    writeFileSync(this.files.copier, copierScript(), { mode: 0o755 });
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
    for (const input of this.#inputs) if (!input.poll()) this.#inputs.delete(input);
  }

  wishesChanged(): void {
    setFlag(this.files.armed, this.reporter.log.isArmed);
    setFlag(this.files.wanted, this.reporter.log.isInputWanted);
  }

  close(): void {
    if (this.#isClosed) return;
    this.catchUp();
    this.#isClosed = true;
    for (const input of this.#inputs) input.close();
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
    const input = RunInput.of(this.files.folder, pid, line);
    if (input) this.#inputs.add(input);
    const end = (outcome: CallOutcome): void => {
      if (!input) reporter.end(call, outcome);
      input?.whenEnded((copied) => {
        Object.assign(call.asked, copied);
        reporter.end(call, outcome);
      });
    };
    const proceed = (way: CallFailure | "run"): void => {
      if (waits && !this.#isClosed) writeFileSync(join(this.files.folder, `${pid}.way`), `${way}\n`);
      if (way === "error") end({ kind: "error", code: "1" });
      else end(way === "cut" ? SKIPPED : UNKNOWN);
    };
    const way = call.intervention ?? "run";
    if (way === "hang") end(SKIPPED);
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
