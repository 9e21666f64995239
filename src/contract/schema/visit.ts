import type { JsonPath } from "../../util/json.js";
import type { Part } from "../part.js";
import type { Direction } from "./keywords.js";
import type { Problem } from "./problem.js";

export interface Outcome {
  problems: Problem[];
  /** The keys or indexes that some schema spoke for, as `unevaluatedProperties` and `unevaluatedItems` need. */
  evaluated: Set<string | number>;
}

/** One schema being held against one value. Each family of keywords adds to the outcome. */
export interface Visit extends Outcome {
  schema: Part;
  data: unknown;
  path: JsonPath;
  direction: Direction;
  /** The schemas that are already being applied to this very value, outermost first. */
  around: Part[];
  /** The resources that the walk went through to get here, outermost first. */
  resources: Part[];
  /** Holds the same value against another schema, and keeps nothing. */
  attempt(schema: Part): Outcome;
  /** Makes the outcome of an attempt part of this one. */
  include(outcome: Outcome): void;
  /** Whether an attempt holds. Of its problems, it keeps only those about what was not checked. */
  holds(problems: Problem[]): boolean;
  /** Holds a member of the value against a schema, and keeps nothing. */
  inspect(schema: Part, key: string | number, value: unknown): Problem[];
}
