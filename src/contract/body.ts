/** What the bodies of requests and responses have in common. */
import { type Breach, toBreaches } from "./breach.js";
import { lackedParameters, type Media, type MediaType } from "./media.js";
import { misplacedSchema } from "./misplaced.js";
import { interpret } from "./parameters/interpret.js";
import { kindsOf } from "./parameters/kinds.js";
import { assertionsOf, conjuncts, type Direction, typesOf, variants } from "./schema/keywords.js";
import { fails, type Problem } from "./schema/problem.js";

export function bodyBreaches(problems: Problem[]): Breach[] {
  return toBreaches(problems, (path) => (path === "$" ? "the body" : path));
}

/** Where the message's type leaves several of the document's open, its body has to fit one of them. */
export function checkByClosest(closest: Media[], sent: MediaType, check: (media: Media) => Breach[]): Breach[] {
  const outcomes = closest.map((media) => ({ media, breaches: check(media) }));
  const outcome = outcomes.find(({ breaches }) => !fails(breaches)) ?? outcomes[0];
  if (!outcome) return [];
  const { media, breaches } = outcome;
  if (!media.schema.exists) breaches.push(...misplacedSchema(media.part, "media"));
  const lacked = lackedParameters(media, sent);
  const text = `the content type lacks the parameter ${lacked.join(" and ")}, and was taken for ${media.name}`;
  return lacked.length > 0 ? [{ text, at: media.part, warning: true }, ...breaches] : breaches;
}

/** A body that is neither JSON nor a form. `text` is unset if it is binary. */
export function checkOtherBody(media: Media, type: string, text: string | undefined, direction: Direction): Breach[] {
  const { schema, part } = media;
  const kinds = kindsOf(schema);
  const isString = conjuncts(schema).some((one) => typesOf(one)?.includes("string"));
  const isStructured = !isString && (kinds.has("object") || kinds.has("array"));
  const isMarkedUp = !isString && type.endsWith("xml") && variants(schema).some((one) => assertionsOf(one).type);
  const unread = isStructured || isMarkedUp ? schema : part.get("itemSchema");
  if (unread.exists) {
    return [
      {
        text: `the body is ${type}, which is not checked against its schema`,
        at: unread,
        warning: true,
        unchecked: true,
      },
    ];
  }
  return text === undefined ? [] : bodyBreaches(interpret([isString ? text : text.trim()], schema, direction).problems);
}
