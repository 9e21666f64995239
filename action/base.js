import { spawnSync } from "node:child_process";

/** @param {...string} args @returns {{ ok: boolean, output: string }} */
function git(...args) {
  const { status, stdout, stderr, error } = spawnSync("git", args, { encoding: "utf8" });
  return { ok: status === 0, output: error?.message ?? (status === 0 ? stdout : stderr).trim() };
}

/**
 * Fetches what the guard needs to find the merge base with `branch`, unless the checkout has it.
 * @param {string} branch
 * @returns {string} The ref for `--base`.
 */
export function fetchBase(branch) {
  const name = branch.replace(/^origin\//, "");
  const ref = `refs/remotes/origin/${name}`;
  if (!git("check-ref-format", ref).ok) throw new Error(`The base "${branch}" is not the name of a branch.`);
  const head = git("rev-parse", "HEAD");
  if (!head.ok) throw new Error(`The guard needs a git checkout. Run actions/checkout first. ${head.output}`);

  const shallow = git("rev-parse", "--is-shallow-repository").output === "true";
  if (!shallow && git("rev-parse", "--verify", ref).ok) return ref;
  // All of the history, since a cut one can make an older commit look like the merge base.
  const source = shallow ? ["--unshallow", "origin", head.output] : ["origin"];
  const fetched = git("fetch", "--quiet", "--no-tags", ...source, `+refs/heads/${name}:${ref}`);
  if (!fetched.ok) {
    throw new Error(`Cannot fetch the base "${name}". Give actions/checkout "fetch-depth: 0". ${fetched.output}`);
  }
  return ref;
}
