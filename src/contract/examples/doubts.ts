/** Where an example is not what its author can have meant to send. */
import { UsageError } from "../../core/errors.js";
import { describePath, type Json, leavesOf, withDoubles } from "../../util/json.js";
import type { Part } from "../part.js";
import { validate } from "../schema/validate.js";

/** A sentence on the first such place. `subject` names the value: `the body`. */
export function doubtOn(subject: string, value: Json, schema: Part): string | undefined {
  const at = (path: (string | number)[]): string => (path.length > 0 ? describePath(path) : "it");
  const rounded = leavesOf(value).find(({ leaf }) => Number.isInteger(leaf) && !Number.isSafeInteger(leaf));
  if (rounded) return `in the example of ${subject}, ${at(rounded.path)} is past 2^53, and may have been rounded`;
  try {
    const problem = validate(schema, withDoubles(value), "request").find(({ warning }) => !warning);
    return problem && `the example of ${subject} does not fit its schema: ${at(problem.path)} ${problem.text}`;
  } catch (error) {
    // A schema that is not valid is for `verify` to refuse.
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** An `externalValue` is an address, which is never fetched. */
export function externalExamples(holder: Part): string[] {
  return holder
    .get("examples")
    .children()
    .filter((example) => example.resolved().get("externalValue").exists)
    .map(({ key }) => `the example ${key} is an externalValue, and was left out`);
}
