import type { ReadFile } from "../model/config.js";
import type { Contract } from "./contract.js";
import type { Revision, RevisionTerms } from "./revision.js";

export type { Contract } from "./contract.js";
export { findLoosening, type Loosening } from "./loosening/operations.js";
export type { Revision } from "./revision.js";

/**
 * Reads an OpenAPI document, from 2.0 to 3.2. Every file comes through `read`, and nothing is fetched. A bad document
 * is a `UsageError` with its file and line. The parser and the validator load on the first call.
 */
export async function loadContract(file: string, read: ReadFile): Promise<Contract> {
  const [{ Contract }, { openDocument }] = await Promise.all([import("./contract.js"), import("./document.js")]);
  return new Contract(openDocument(file, read));
}

export async function loadRevision(terms: RevisionTerms): Promise<Revision> {
  const { Revision } = await import("./revision.js");
  return new Revision(terms);
}
