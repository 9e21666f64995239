import { describePath } from "../util/json.js";
import { plural } from "../util/text.js";
import type { Part } from "./part.js";
import type { Problem } from "./schema/problem.js";

/** One way in which a request or a response departs from the document, before its line is looked up. */
export interface Breach {
  text: string;
  at: Part;
  warning?: boolean;
  next?: string;
  /** A warning that says nothing against the message. */
  unchecked?: boolean;
}

/** Names each problem's field. A field that is wrong in every item of a list is reported once, and so is a keyword that is not checked. */
export function toBreaches(problems: Problem[], name: (path: string) => string): Breach[] {
  const groups = new Map<string, { first: Problem; paths: Set<string> }>();
  for (const problem of problems) {
    const field = problem.path.map((key) => (typeof key === "number" ? 0 : key));
    const { at, text, warning, unchecked } = problem;
    const key = unchecked ? text : JSON.stringify([field, at.source.file, at.path, warning]);
    const group = groups.get(key) ?? { first: problem, paths: new Set() };
    groups.set(key, group);
    group.paths.add(describePath(problem.path));
  }
  return [...groups.values()].map(({ first: { path, text, at, warning, next, unchecked }, paths }) => {
    const more = paths.size > 1 ? ` (and in ${plural(paths.size - 1, "more item")})` : "";
    return { text: `${name(describePath(path))} ${text}${more}`, at, warning, next, unchecked };
  });
}
