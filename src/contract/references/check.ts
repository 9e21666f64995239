import { UsageError } from "../../core/errors.js";
import type { Part } from "../part.js";
import { mappedSchema } from "../schema/subtypes.js";
import { eachMapping } from "./mappings.js";

/** Follows every reference, so that a broken one is reported now, and not only on the day that a drill reaches it. */
export function checkReferences(root: Part): void {
  const seen = new Set<unknown>();
  let waiting: Part[] = [];
  const mapped: Part[] = [];
  const scan = (start?: Part): void => {
    if (start) eachMapping(start, seen, collect);
  };
  const collect = (part: Part): void => {
    for (const key of ["$ref", "$dynamicRef"]) if (typeof part.read(key) === "string") waiting.push(part.get(key));
    if (part.key === "discriminator") mapped.push(...part.get("mapping").children(), part.get("defaultMapping"));
  };

  scan(root);
  // A reference may name the `$id` of a file that only a later one opens, so those that fail get another turn.
  while (waiting.length + mapped.length > 0) {
    const known = seen.size;
    const failed: { reference: Part; error: UsageError }[] = [];
    for (const reference of waiting) {
      try {
        scan(root.document.resolve(reference));
        reference.parent?.resolved();
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        failed.push({ reference, error });
      }
    }
    waiting = failed.map(({ reference }) => reference);
    for (const entry of mapped.splice(0)) scan(mappedSchema(entry));
    if (failed[0] && seen.size === known) throw failed[0].error;
  }
}
