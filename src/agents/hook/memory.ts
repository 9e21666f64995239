import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { codeOf } from "../../core/errors.js";
import type { Repository } from "../../guard/git.js";
import { sha256 } from "../../util/digest.js";

const KEEP_MS = 30 * 24 * 3_600_000;

/** What the hook remembers about one project between stops: a small file for each fact, outside the work tree. */
export class Memory {
  readonly #folder: string;

  constructor(repository: Repository | undefined, project: string) {
    const home = repository?.gitFolder ?? (process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"));
    this.#folder = join(home, "firedrill", "hook-v1", nameOf(project));
    mkdirSync(this.#folder, { recursive: true });
    for (const path of readdirSync(this.#folder).map((name) => join(this.#folder, name))) {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats && Date.now() - stats.mtimeMs > KEEP_MS) rmSync(path, { force: true });
    }
  }

  get(key: string): string | undefined {
    try {
      return readFileSync(join(this.#folder, nameOf(key)), "utf8");
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }

  set(key: string, value: string): void {
    writeFileSync(join(this.#folder, nameOf(key)), value);
  }

  forget(key: string): void {
    rmSync(join(this.#folder, nameOf(key)), { force: true });
  }

  /** True for the first caller alone, even among processes that run at once. */
  claim(key: string): boolean {
    try {
      writeFileSync(join(this.#folder, nameOf(key)), "", { flag: "wx" });
      return true;
    } catch (error) {
      if (codeOf(error) === "EEXIST") return false;
      throw error;
    }
  }
}

function nameOf(key: string): string {
  return sha256(key).slice(0, 32);
}
