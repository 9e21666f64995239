import { posix } from "node:path";
import { type Contract, findLoosening, loadContract } from "../../../contract/index.js";
import type { Project } from "../../../model/config.js";
import { UsageError } from "../../../model/errors.js";
import type { Loosening } from "../loosening.js";

export interface DocumentComparison {
  loosenings: Loosening[];
  /** The files that make up the base's document, if it has one that can judge. */
  baseFiles?: Set<string>;
}

/** A document that is generated, and so not in git, or that was broken on the base, has promised nothing. */
async function loadBase(file: string, base: Project): Promise<{ contract: Contract; files: Set<string> } | undefined> {
  const files = new Set<string>();
  const read = (path: string): Buffer | undefined => {
    files.add(path);
    return base.read(path);
  };
  try {
    return { contract: await loadContract(file, read), files };
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

export async function compareDocuments(base: Project, branch: Project): Promise<DocumentComparison> {
  const [was, now] = [base, branch].map(({ config }) => config.openapi && posix.normalize(config.openapi));
  if (!was) return { loosenings: [] };
  const at = { file: branch.config.file };
  const earlier = await loadBase(was, base);
  const baseFiles = earlier?.files;
  if (!now) return { baseFiles, loosenings: [{ what: "openapi was removed", was, at }] };

  // With the old file gone, the document has only moved.
  const isRepointed = was !== now && (!earlier || branch.read(was) !== undefined);
  const isEdited = (file: string): boolean => !branch.read(file)?.equals(base.read(file) ?? Buffer.alloc(0));
  const differs = earlier && (was !== now || [...earlier.files].some(isEdited));
  const broken = differs ? findLoosening(earlier.contract, await loadContract(now, branch.read)) : [];
  return {
    baseFiles,
    loosenings: [
      ...(isRepointed ? [{ what: "openapi was repointed", was, now, at }] : []),
      ...broken.map(({ what, at }) => ({ what: `The OpenAPI document promises less: ${what}`, at })),
    ],
  };
}
