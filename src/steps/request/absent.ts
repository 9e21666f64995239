import { queryProblem } from "../../match/select.js";
import { errorAt, type Place } from "../../schema/place.js";

const HEADER = /^header:\s*([\w!#$%&'*+.^`|~-]+)$/;
const FIELD_NAME = /^[\p{L}\d_-]+$/u;

const FORMS = "Write a JSONPath such as $.user.password, a field's name such as password, or header:NAME.";

/** One entry of `expect.absent`. One that is misread would match nothing and pass, so all that is doubtful is refused. */
export function readAbsent(entry: string, place: Place): string {
  if (entry.includes("${{"))
    throw errorAt(place, `"absent" does not fill in names, so "${entry}" would match nothing.`, FORMS);
  const header = HEADER.exec(entry)?.[1];
  if (header) return `header:${header.toLowerCase()}`;
  if (FIELD_NAME.test(entry)) return entry;
  if (entry === "$") throw errorAt(place, '"$" is the whole body, which is never absent.', FORMS);
  const problem = entry.startsWith("$") ? queryProblem(entry) : 'it must start with "$"';
  if (problem) throw errorAt(place, `"${entry}" is not a JSONPath: ${problem}.`, FORMS);
  return entry;
}
