import { type Change, canonical } from "../policy/change.js";
import { sha256 } from "../util/digest.js";

/** 128 bits, so that nobody can prepare two changes with one digest. */
const DIGEST_LENGTH = 32;

/**
 * What `--approve` takes, or `null` for no change. `config` tells one project of a repository from another. It covers
 * what was loosened, from which value to which. So moving lines, renaming, adding drills and editing the service leave
 * it as it is.
 */
export function digestOf(config: string, changes: Change[]): string | null {
  if (changes.length === 0) return null;
  const lines = changes.map(({ what, was, now }) => canonical([what, was, now])).sort();
  return sha256([config, ...lines].join("\n")).slice(0, DIGEST_LENGTH);
}
