import { writeTemplate } from "../../model/template.js";
import { generalise } from "./align.js";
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

/** One pattern for two texts, with known values put back, and noise and any other form of a secret masked. */
export function textPattern(texts: Both<string>, place: TextPlace, noise: Noise): string {
  const { where, labels = [], measured = false } = place;
  const tokens = mapBoth(putBack(texts, labels, noise.knowns), (parts) =>
    nameGaps(parts, "any.string", (text) => noise.redactor.split(text)).flatMap((part) =>
      typeof part === "string" ? tokenise(part, noise.now, measured) : [part],
    ),
  );
  const pattern = generalise(tokens);
  if (!pattern) noise.flaky.push({ where, wanted: JSON.stringify(texts[0]), got: JSON.stringify(texts[1]) });
  return writeTemplate(pattern ?? []);
}
