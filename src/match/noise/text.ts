import { LIMITS } from "../../core/limits.js";
import { parseTemplate, type TemplatePart, writeTemplate } from "../../core/template.js";
import { generalise } from "./align.js";
import { splitAtDates } from "./dates/mask.js";
import { splitAtSignedUrls } from "./dates/signed.js";
import { type Both, mapBoth, nameGaps, putBack } from "./known.js";
import type { Noise } from "./noise.js";
import { tokenise } from "./tokens.js";

export interface TextPlace {
  /** For a reader: `$.id`, `header location`. */
  where: string;
  /** The names of the small captured values that belong here. */
  labels?: string[];
  /** Whether every number in the text is a measurement. */
  measured?: boolean;
}

/** A date's whole pattern passes for one name while the texts are aligned, so no random token beside it swallows it. */
const DATE = "date ";

const TOO_MANY = `Apart from ids, the two texts differ in more than ${LIMITS.textEdits.toLocaleString("en")} words and marks, which is the limit for telling noise from a change.`;

function tokensOf(text: string, noise: Noise, measured: boolean): TemplatePart[] {
  const tokensIn = (stretch: string, isSigned: boolean): TemplatePart[] =>
    splitAtDates(stretch, noise.calendar, isSigned).flatMap((piece) =>
      typeof piece === "string" ? tokenise(piece, noise.now, measured) : { name: DATE + writeTemplate(piece) },
    );
  return splitAtSignedUrls(text, noise).flatMap((piece) =>
    typeof piece === "string"
      ? tokensIn(piece, false)
      : [...tokensIn(piece[0], true), { name: "any.string" }, ...tokensIn(piece[1], true)],
  );
}

function unpackDate(part: TemplatePart): TemplatePart[] {
  return typeof part !== "string" && part.name.startsWith(DATE) ? parseTemplate(part.name.slice(DATE.length)) : [part];
}

/** One pattern for two texts, with known values put back, and noise and any other form of a secret masked. */
export function textPattern(texts: Both<string>, place: TextPlace, noise: Noise): string {
  const { where, labels = [], measured = false } = place;
  const tokens = mapBoth(putBack(texts, labels, noise.knowns), (parts) =>
    nameGaps(parts, "any.string", (text) => noise.redactor.split(text)).flatMap((part) =>
      typeof part === "string" ? tokensOf(part, noise, measured) : [part],
    ),
  );
  const pattern = generalise(tokens);
  if (Array.isArray(pattern)) return writeTemplate(pattern.flatMap(unpackDate));
  const [wanted, got] = mapBoth(texts, (text) => JSON.stringify(text));
  noise.flaky.push({ where, wanted, got, ...(pattern === "too many" && { hint: TOO_MANY }) });
  return "";
}
