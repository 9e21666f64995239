import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Fault } from "../../model/fault.js";
import { makeTempFolder, removeTempFolder } from "../../process/temp.js";
import type { Reporter } from "../calls/reporter.js";
import type { Usage } from "../dependency.js";
import type { OwnEndpoint } from "../endpoints.js";
import { Runs } from "./runs.js";
import { standInScript } from "./script.js";

/**
 * An executable that stands for the real program. A fault replaces it whole, so a run never sees half of a change. A
 * run that began before a fault is not touched by it, and one that hangs exits 1 when the fault ends.
 */
export class StandIn implements OwnEndpoint {
  readonly fields: { path: string };
  readonly #folder = makeTempFolder();
  readonly #runs: Runs;
  #fault: Fault | undefined;
  /** Numbers the files of each fault, which a run that began under it may still be using. */
  #generation = 0;
  #isClosed = false;

  constructor(
    private readonly program: string,
    reporter: Reporter,
  ) {
    this.fields = { path: join(this.#folder, "bin", basename(program)) };
    mkdirSync(join(this.#folder, "bin"));
    this.#runs = new Runs(join(this.#folder, "runs"), program, reporter);
    this.#install(undefined);
  }

  async setFault(fault: Fault | undefined): Promise<void> {
    if (this.#isClosed || (fault?.kind === "hang" && this.#fault?.kind === "hang")) return;
    const previous = this.#file("latch");
    this.#generation++;
    this.#fault = fault;
    this.#install(fault);
    rmSync(previous, { force: true });
  }

  usage(): Usage {
    return this.#runs.usage();
  }

  /** Hung runs end by themselves once their latch is gone. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#runs.close();
    await removeTempFolder(this.#folder);
  }

  #file(name: string): string {
    return join(this.#folder, `${name}-${this.#generation}`);
  }

  #install(fault: Fault | undefined): void {
    const files = {
      program: this.program,
      runs: this.#runs.files,
      latch: this.#file("latch"),
      output: this.#file("output"),
    };
    const script = standInScript(fault, files);
    if (script === undefined) {
      rmSync(this.fields.path, { force: true });
      return;
    }
    if (fault) writeFileSync(files.latch, "");
    writeFileSync(this.#file("script"), script, { mode: 0o755 });
    renameSync(this.#file("script"), this.fields.path);
  }
}
