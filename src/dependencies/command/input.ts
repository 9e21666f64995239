import { closeSync, constants, openSync, readFileSync, rmSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../core/errors.js";
import type { CommandRequest } from "../../model/call.js";
import { isRunning } from "../../process/programs.js";
import { INPUT_BYTES, INPUT_MARKS } from "./input-script.js";

export type Input = Pick<CommandRequest, "input" | "isInputPartial">;

/** A program may end without reading. Its caller has this long to finish what it was writing. */
const GRACE_MS = 300;

const FILES = ["feed", "spare", "control", "input", "errors", "status"] as const;

/** Whether the named pipe has a reader, to whom `text` is then sent. */
function knock(pipe: string, text = ""): boolean {
  try {
    const end = openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK);
    try {
      if (text) writeSync(end, text);
    } finally {
      closeSync(end);
    }
    return true;
  } catch (error) {
    // Any other error, such as too many open files, says nothing of the reader.
    return !["ENXIO", "ENOENT", "EPIPE"].includes(codeOf(error) ?? "");
  }
}

/** The standard input of one run, as `input-script.ts` copies it. */
export class RunInput {
  #result: Input | undefined;
  readonly #waiting: ((input: Input) => void)[] = [];
  #programEnded: number | undefined;

  /** `undefined` if the run's line has no mark of input. */
  static of(folder: string, pid: number, line: string): RunInput | undefined {
    const mark = Object.values(INPUT_MARKS).find((one) => line.includes(one));
    return mark && new RunInput(folder, pid, mark);
  }

  private constructor(
    private readonly folder: string,
    private readonly pid: number,
    private readonly mark: string,
  ) {}

  whenEnded(use: (input: Input) => void): void {
    if (this.#result) use(this.#result);
    else this.#waiting.push(use);
  }

  /** Takes a look, and says whether another is needed. */
  poll(): boolean {
    if (this.mark !== INPUT_MARKS.copying) {
      // The files of a run that could make none may be those of another with the same id.
      if (this.mark === INPUT_MARKS.unreadable) this.#settle(() => ({ isInputPartial: true }));
      else this.#finish(true);
      return false;
    }
    // This also frees a program that has opened /dev/stdin after the copier ended, and so waits for a writer.
    const isRead = knock(this.#file("feed"));
    if (knock(this.#file("control"))) this.#watchCopier(isRead);
    else if (isRead) this.#settle(() => this.#copy(this.#reachedEnd()));
    else {
      this.#finish(this.#reachedEnd());
      return false;
    }
    return true;
  }

  close(): void {
    if (!this.poll()) return;
    knock(this.#file("control"), "stop\n");
    this.#settle(() => this.#copy(false));
  }

  #watchCopier(isRead: boolean): void {
    const size = statSync(this.#file("input"), { throwIfNoEntry: false })?.size;
    // On a busy machine the copier may start after the program has ended.
    if (size === undefined || (isRead && isRunning(this.pid))) return;
    this.#programEnded ??= performance.now();
    if (size <= INPUT_BYTES && performance.now() - this.#programEnded < GRACE_MS) return;
    // What the program left running may go on reading.
    if (isRead) this.#settle(() => this.#copy(false));
    else knock(this.#file("control"), "stop\n");
  }

  /** `tee` exits 1 both when it could not read, and when the program did not take all. */
  #reachedEnd(): boolean {
    return /^[01]\n$/.test(String(this.#read("status"))) && !/read error|: read:/.test(String(this.#read("errors")));
  }

  #copy(isWhole: boolean): Input {
    const bytes = this.#read("input");
    return {
      ...(bytes.length > 0 && { input: bytes.subarray(0, INPUT_BYTES) }),
      ...((!isWhole || bytes.length > INPUT_BYTES) && { isInputPartial: true }),
    };
  }

  #settle(make: () => Input): void {
    this.#result ??= make();
    for (const use of this.#waiting.splice(0)) use(this.#result);
  }

  #finish(isWhole: boolean): void {
    this.#settle(() => this.#copy(isWhole));
    for (const name of FILES) rmSync(this.#file(name), { force: true });
  }

  #file(name: (typeof FILES)[number]): string {
    return join(this.folder, `${this.pid}.${name}`);
  }

  #read(name: (typeof FILES)[number]): Buffer {
    try {
      return readFileSync(this.#file(name));
    } catch {
      // The copier was killed before it made this file.
      return Buffer.alloc(0);
    }
  }
}
