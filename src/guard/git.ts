/** What the gate asks of git. Nothing here writes to the repository or touches the work tree. */
import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { codeOf, messageOf, UsageError } from "../core/errors.js";
import { type GitResult, gitEnv, runGit, splitPaths } from "../project/git.js";

const USUAL_BASES = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "HEAD"];

const LINK_MODE = "120000";

/** A file or a link in a commit. */
export interface Blob {
  path: string;
  id: string;
  isLink: boolean;
}

function run(cwd: string, args: string[], input?: string): GitResult {
  const result = runGit(cwd, args, input);
  if (!result.error) return result;
  const next = codeOf(result.error) === "ENOENT" ? `Install git, and check that ${cwd} exists.` : undefined;
  throw new UsageError(`git cannot be run: ${messageOf(result.error)}.`, { next });
}

function lineOf(output: Buffer): string {
  return output.toString().replace(/\n$/, "");
}

/** The line that git answers, or `undefined` if it has no answer. */
function ask(cwd: string, ...args: string[]): string | undefined {
  const { ok, stdout } = run(cwd, args);
  return ok ? lineOf(stdout) : undefined;
}

function demand(cwd: string, args: string[], input?: string): Buffer {
  const { ok, stdout, stderr } = run(cwd, args, input);
  if (!ok) throw new UsageError(`git ${args[0]} failed: ${stderr}`);
  return stdout;
}

export class Repository {
  /** `top` is the real path of the work tree. Every other path here starts from it. */
  private constructor(readonly top: string) {}

  /** The repository around a folder, if there is one. */
  static find(folder: string): Repository | undefined {
    const { ok, stdout, stderr } = run(folder, ["rev-parse", "--show-toplevel"]);
    // Taken for no repository, one that belongs to another user would be verified with no guard.
    if (!ok && stderr.includes("safe.directory")) throw new UsageError(`git refuses the repository. ${stderr}`);
    return ok ? new Repository(lineOf(stdout)) : undefined;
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
    return lineOf(demand(this.top, ["rev-parse", "--absolute-git-dir"]));
  }

  /**
   * Takes the remote branch of that name, then the local one, and then the tag. Git would prefer a tag, which anyone
   * who can push could name `origin/main`.
   */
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
      const usual = this.usualBase();
      const guess = usual && usual !== "HEAD" ? `If you meant ${usual}, give that. Otherwise check` : "Check";
      throw new UsageError(`The base "${ref}" is no branch or commit of ${clone}.`, {
        next: `${guess} its spelling, or fetch it. ${next}`,
      });
    }
    if (isShallow) throw new UsageError(`This shallow clone does not reach back to where it left ${ref}.`, { next });
    throw new UsageError(`${ref} and the checked-out commit have no history in common.`, {
      next: "Give --base the branch that this one will be merged into.",
    });
  }

  blobsAt(commit: string): Blob[] {
    return splitPaths(demand(this.top, ["ls-tree", "-r", "-z", commit])).flatMap((line) => {
      const [, mode, id, path] = /^(\d+) blob (\w+)\t(.+)$/s.exec(line) ?? [];
      return id && path ? { path, id, isLink: mode === LINK_MODE } : [];
    });
  }

  /** The work tree's files that git does not ignore, tracked or not. */
  workingPaths(): string[] {
    return splitPaths(demand(this.top, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  }

  /** The tracked files that differ from the commit's. One that was only touched may be among them. */
  changedSince(commit: string): string[] {
    return splitPaths(demand(this.top, ["diff-index", "-z", "--name-only", commit, "--"]));
  }

  /** What git does not track, with each whole folder as one path, or file by file without what it ignores. */
  untracked(how: "--directory" | "--exclude-standard"): string[] {
    return splitPaths(demand(this.top, ["ls-files", "-z", "--others", how]));
  }

  submodulesAt(commit: string): string[] {
    const entries = splitPaths(demand(this.top, ["ls-tree", "-r", "-d", "-z", commit]));
    return entries.flatMap((line) => /^160000 \w+ \w+\t(.+)$/s.exec(line)?.[1] ?? []);
  }

  /**
   * Makes the folder a repository of its own at that commit, which borrows our objects. A build that asks git then gets
   * an answer, and one that installs hooks cannot find its way here.
   */
  async checkOut(commit: string, folder: string): Promise<void> {
    const off = [
      "core.hooksPath=/dev/null",
      "core.fsmonitor=false",
      "core.splitIndex=false",
      "core.sparseCheckout=false",
    ];
    const git = (args: string[], env: NodeJS.ProcessEnv = {}): Promise<unknown> =>
      promisify(execFile)("git", [...off.flatMap((setting) => ["-c", setting]), ...args], {
        cwd: folder,
        env: { ...gitEnv(), ...env },
      });
    const own = join(folder, ".git");
    // The files are written under our settings, whose filters and line endings the work tree has too.
    const asHere = { GIT_DIR: this.gitFolder, GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(own, "index") };
    const objects = resolve(this.top, lineOf(demand(this.top, ["rev-parse", "--git-path", "objects"])));
    try {
      await git(["init", "--quiet", "--template=", `--object-format=${commit.length > 40 ? "sha256" : "sha1"}`]);
      const files = { "objects/info/alternates": objects, HEAD: commit, shallow: commit };
      for (const [name, line] of Object.entries(files)) await writeFile(join(own, name), `${line}\n`);
      await git(["read-tree", commit], asHere);
      await git(["checkout-index", "--all"], asHere);
    } catch (error) {
      throw new UsageError(`The base could not be checked out. ${messageOf(error)}`);
    }
  }

  /** The contents of blobs, in one call. */
  readBlobs(ids: string[]): Buffer[] {
    if (ids.length === 0) return [];
    const output = demand(this.top, ["cat-file", "--batch=%(objectsize)"], `${ids.join("\n")}\n`);
    let offset = 0;
    return ids.map((id) => {
      const start = output.indexOf("\n", offset) + 1;
      const size = Number(output.toString("utf8", offset, start));
      if (Number.isNaN(size)) throw new UsageError(`git lacks the object ${id}.`, { next: "Fetch the base again." });
      offset = start + size + 1;
      return output.subarray(start, offset - 1);
    });
  }
}
