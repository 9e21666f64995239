import type { Report } from "../model/report.js";

export interface Approval {
  digest: string;
  /** False once `--approve` has accepted the digest. */
  pending: boolean;
  text: string;
}

/** What to say about a branch that loosens its base; nothing when it does not. */
export function approvalOf({ digest, findings, shard }: Report): Approval | undefined {
  if (!digest) return undefined;
  const pending = findings.some(({ rule }) => rule === "weakened");
  // Only the first shard reports the comparison, so in another the lack of a finding is no sign of an approval.
  if (!pending && shard && shard.index > 1) return undefined;
  const text = pending
    ? "This branch loosens what its base pinned. If that is meant, a maintainer approves exactly this change, " +
      "from outside the branch. Any further loosening changes the digest."
    : "This branch loosens what its base pinned, and that change is approved.";
  return { digest, pending, text };
}
