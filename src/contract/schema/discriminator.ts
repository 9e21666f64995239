/**
 * Checks an object against the schema that its tag names: by the `mapping`, else by the name of a component or a file,
 * else by `defaultMapping`. This is stricter than JSON Schema alone, and lets alternatives overlap.
 *
 * A tag that names nothing is an error beside `oneOf` or `anyOf`, but for the excuses in `checkTag`. On a parent it is
 * a warning, as is an object with no tag.
 */
import { isObject, member } from "../../util/json.js";
import type { Part } from "../part.js";
import { conjuncts, variants } from "./keywords.js";
import { describeValue, unchecked } from "./problem.js";
import {
  impliedTag,
  isParent,
  isSameSchema,
  mappedSchema,
  namedAlternative,
  subtypesOf,
  tagNameOf,
  takesIn,
} from "./subtypes.js";
import type { Visit } from "./visit.js";

interface Tagged {
  /** Of the property. */
  name: string;
  /** Unset if the object has none. */
  tag?: string;
  discriminator: Part;
  /** Of the `mapping`, for this tag. */
  entry: Part;
}

function readTag(holder: Part, data: unknown): Tagged | undefined {
  const name = tagNameOf(holder);
  if (name === undefined || !isObject(data)) return undefined;
  const value = member(data, name);
  const tag = value === undefined || typeof value === "object" ? undefined : String(value);
  const discriminator = holder.get("discriminator");
  const mapping = discriminator.get("mapping");
  return { name, tag, discriminator, entry: tag === undefined ? mapping.without("") : mapping.get(tag) };
}

/** The parent with a discriminator that every alternative takes in. */
function commonParent([first, ...others]: Part[]): Part | undefined {
  const parents = first ? conjuncts(first).filter(isParent) : [];
  return parents.find((parent) => others.every((one) => takesIn(one, parent)));
}

/** The one alternative that is the schema, wraps it, or holds it among alternatives of its own. */
function alternativeFor(schema: Part, alternatives: Part[]): Part | undefined {
  const direct = alternatives.find((one) => isSameSchema(one, schema));
  const holders = alternatives.filter((one) => variants(one).some((part) => isSameSchema(part, schema)));
  const [only, second] = holders.length > 0 ? holders : alternatives.filter((one) => takesIn(schema, one));
  return direct ?? (second ? undefined : only);
}

/** The alternative of a `oneOf` or an `anyOf` that the value's tag picks. */
export function chooseByTag(visit: Visit, choice: Part): Part | undefined {
  if (!isObject(visit.data)) return undefined;
  const alternatives = choice.children();
  const holder = tagNameOf(visit.schema) === undefined ? commonParent(alternatives) : visit.schema;
  const tagged = holder && readTag(holder, visit.data);
  if (!tagged) return undefined;
  const { tag, entry, discriminator } = tagged;
  const named = tag === undefined || entry.exists ? undefined : namedAlternative(alternatives, tag);
  if (named) return named;
  const mapped = mappedSchema(entry.exists ? entry : discriminator.get("defaultMapping"));
  const chosen = mapped && alternativeFor(mapped, alternatives);
  if (mapped && !(chosen && isSameSchema(chosen, mapped))) visit.include(visit.attempt(mapped));
  return chosen;
}

/** Whether one of the schemas lists the tag among the values of its property, and so answers to it. */
function listsTag(schemas: Part[], { name, tag }: Tagged): boolean {
  return schemas
    .flatMap((one) => variants(one.get("properties").get(name)))
    .some((one) =>
      [one.read("const"), one.read("enum")].flat().some((value) => value !== undefined && `${value}` === tag),
    );
}

/** Warns of a tag that cannot be followed for a reason that lies in the document, and tells whether it is one. */
function warnIfUnusable({ path, problems }: Visit, { name, tag, entry, discriminator }: Tagged): boolean {
  const used = entry.exists ? entry : discriminator.get("defaultMapping");
  if (used.exists && !mappedSchema(used)) {
    problems.push(unchecked(path, used, `is mapped to ${used.value}, which is not in the document and is not checked`));
  } else if (!used.exists && tag === undefined) {
    const next = "Require the property, or add a defaultMapping.";
    problems.push(unchecked([...path, name], discriminator, "holds no value for its discriminator to go by", next));
  }
  return used.exists || tag === undefined;
}

/** For a value that fits the `passed` alternatives, of which its tag picks none: whether the tag may stand. */
export function checkTag(visit: Visit, passed: Part[]): boolean {
  const tagged = readTag(visit.schema, visit.data);
  if (!tagged) return true;
  const fitting = passed.flatMap((one) => variants(one));
  // An alternative that is written in place has no name to be picked by, and a nested discriminator has its own say.
  const isNameless = passed.some((one) => !one.target());
  const isDelegated = fitting.some((one) => one.value !== visit.schema.value && tagNameOf(one) === tagged.name);
  if (warnIfUnusable(visit, tagged) || isNameless || isDelegated || listsTag(fitting, tagged)) return true;
  // Services often send `card` for `Card`, and no other alternative can be meant.
  const warning = passed.some((one) => impliedTag(one.target() ?? one).toLowerCase() === tagged.tag?.toLowerCase());
  const fault = warning
    ? "names an alternative only if case is ignored"
    : "must name an alternative of its discriminator";
  const text = `is ${describeValue(tagged.tag)}, but ${fault}`;
  const next = "Add the value to the discriminator's mapping, or correct the service.";
  visit.problems.push({ path: [...visit.path, tagged.name], at: tagged.discriminator, text, next, warning });
  return warning;
}

/** Under a discriminator with no alternatives, the value must also fit the subtype that it claims to be. */
export function checkSubtype(visit: Visit): void {
  const { schema, data, path, around, problems } = visit;
  const tagged = isParent(schema) ? readTag(schema, data) : undefined;
  if (!tagged) return;
  const { name, tag, entry, discriminator } = tagged;
  const named = tag === undefined ? undefined : subtypesOf(schema).get(tag);
  const subtype = entry.exists ? mappedSchema(entry) : (named ?? mappedSchema(discriminator.get("defaultMapping")));
  if (subtype) {
    visit.include(visit.attempt(subtype));
    return;
  }
  const isReported = tag === undefined && schema.get("required").texts().includes(name);
  const heirs = around.flatMap((one) => conjuncts(one)).filter(({ value }) => value !== schema.value);
  if (isReported || warnIfUnusable(visit, tagged) || listsTag(heirs, tagged)) return;
  const next = "Add the value to the discriminator's mapping.";
  problems.push(unchecked([...path, name], discriminator, "names no subtype, so none is checked", next));
}
