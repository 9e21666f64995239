import { spawnSync } from "node:child_process";

/** Git sets these for its own hooks, where they would make any subfolder look like the top of the repository. */
const LOCATING = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
  /** Why git did not run at all. */
  error?: Error;
}

export function gitEnv(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATING.includes(name));
  // `git replace` could otherwise show any tree in place of the base's.
  return { ...Object.fromEntries(inherited), GIT_NO_REPLACE_OBJECTS: "1", GIT_OPTIONAL_LOCKS: "0" };
}

export function runGit(cwd: string, args: string[], input?: string): GitResult {
  const env = gitEnv();
  const { status, stdout, stderr, error } = spawnSync("git", args, { cwd, env, input, maxBuffer: 2 ** 30 });
  if (error) return { ok: false, stdout: Buffer.alloc(0), stderr: "", error };
  return { ok: status === 0, stdout, stderr: stderr.toString().trim() };
}

/** The paths in what git prints under `-z`. */
export function splitPaths(output: Buffer): string[] {
  return output.toString().split("\0").filter(Boolean);
}
