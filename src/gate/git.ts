/** What the gate asks of git. Nothing here writes to the repository or touches the work tree. */
import { spawnSync } from "node:child_process";
import { codeOf, messageOf, UsageError } from "../model/errors.js";

/** Git sets these for its own hooks, where they would make any subfolder look like the top of the repository. */
const LOCATING = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

const USUAL_BASES = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "HEAD"];

interface Result {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

function run(cwd: string, args: string[], input?: string): Result {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATING.includes(name));
  // `git replace` could otherwise show any tree in place of the base's.
  const env = { ...Object.fromEntries(inherited), GIT_NO_REPLACE_OBJECTS: "1", GIT_OPTIONAL_LOCKS: "0" };
  const { status, stdout, stderr, error } = spawnSync("git", args, { cwd, env, input, maxBuffer: 2 ** 30 });
  if (error) {
    const next = codeOf(error) === "ENOENT" ? `Install git, and check that ${cwd} exists.` : undefined;
    throw new UsageError(`git cannot be run: ${messageOf(error)}.`, { next });
  }
  return { ok: status === 0, stdout, stderr: stderr.toString().trim() };
}

/** The line that git answers, or `undefined` if it has no answer. */
function ask(cwd: string, ...args: string[]): string | undefined {
  const { ok, stdout } = run(cwd, args);
  return ok ? stdout.toString().replace(/\n$/, "") : undefined;
}

function demand(cwd: string, args: string[], input?: string): Buffer {
  const { ok, stdout, stderr } = run(cwd, args, input);
  if (!ok) throw new UsageError(`git ${args[0]} failed: ${stderr}`);
  return stdout;
}

function splitPaths(output: Buffer): string[] {
  return output.toString().split("\0").filter(Boolean);
}

export class Repository {
  /** `top` is the real path of the work tree. Every other path here starts from it. */
  private constructor(readonly top: string) {}

  /** The repository around a folder, if there is one. */
  static find(folder: string): Repository | undefined {
    const top = ask(folder, "rev-parse", "--show-toplevel");
    return top ? new Repository(top) : undefined;
  }

  static open(folder: string): Repository {
    const repository = Repository.find(folder);
    if (repository) return repository;
    throw new UsageError(`--base needs a git repository. ${run(folder, ["rev-parse", "--show-toplevel"]).stderr}`, {
      next: "Run it in a checkout that has its .git folder, or leave --base out.",
    });
  }

  /** The folder in which git keeps this work tree's own files. */
  get gitFolder(): string {
    return demand(this.top, ["rev-parse", "--absolute-git-dir"]).toString().replace(/\n$/, "");
  }

  /** Git would prefer a tag, which anyone who can push could name `origin/main`. */
  #commitOf(ref: string): string | undefined {
    for (const name of [`refs/remotes/${ref}`, `refs/heads/${ref}`, ref]) {
      const commit = ask(this.top, "rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
      if (commit) return commit;
    }
    return undefined;
  }

  /** The branch that work here is likely to be merged into; `undefined` before the first commit. */
  usualBase(): string | undefined {
    return USUAL_BASES.find((ref) => this.#commitOf(ref));
  }

  /** The last commit that `ref` and the checked-out commit share. */
  mergeBase(ref: string): string {
    const commit = this.#commitOf(ref);
    const shared = commit && ask(this.top, "merge-base", commit, "HEAD");
    if (shared) return shared;

    const isShallow = ask(this.top, "rev-parse", "--is-shallow-repository") === "true";
    const branch = ref.replace(/^origin\//, "");
    const fetch = `git fetch${isShallow ? " --unshallow" : ""} origin +${branch}:refs/remotes/origin/${branch}`;
    const next = `Run \`${fetch}\` and use --base origin/${branch}. With actions/checkout, set \`fetch-depth: 0\`.`;
    if (!commit) {
      const clone = isShallow ? "this shallow clone" : "this repository";
      throw new UsageError(`The base "${ref}" is no branch or commit of ${clone}.`, {
        next: `Check its spelling, or fetch it. ${next}`,
      });
    }
    if (isShallow) throw new UsageError(`This shallow clone does not reach back to where it left ${ref}.`, { next });
    throw new UsageError(`${ref} and the checked-out commit have no history in common.`, {
      next: "Give --base the branch that this one will be merged into.",
    });
  }

  pathsAt(commit: string): string[] {
    return splitPaths(demand(this.top, ["ls-tree", "-r", "-z", "--name-only", commit]));
  }

  /** The work tree's files that git does not ignore, tracked or not. */
  workingPaths(): string[] {
    return splitPaths(demand(this.top, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  }

  /** Reads files as a commit has them, through its links, in one call. What is no file there is `undefined`. */
  readAt(commit: string, paths: string[]): (Buffer | undefined)[] {
    const broken = paths.find((path) => path.includes("\n"));
    if (broken) throw new UsageError(`git cannot read ${JSON.stringify(broken)}: its name holds a line break.`);
    const names = paths.map((path) => `${commit}:${path}\n`).join("");
    const output = demand(this.top, ["cat-file", "--batch", "--follow-symlinks"], names);
    let offset = 0;
    return paths.map(() => {
      const start = output.indexOf("\n", offset) + 1;
      const [, type, size] = /^(?:[\da-f]+ )?(\w+) (\d+)\n$/.exec(output.toString("utf8", offset, start)) ?? [];
      offset = size === undefined ? start : start + Number(size) + 1;
      return type === "blob" ? output.subarray(start, offset - 1) : undefined;
    });
  }
}
