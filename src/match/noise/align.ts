/** From the tokens of two texts to one pattern for both. */
import { isPlaceholder, type TemplatePart, writeTemplate } from "../../core/template.js";
import { hasShape, type Shape } from "../text-pattern.js";
import { isBadNews, isGoodNews } from "../words.js";
import { type Both, mapBoth } from "./known.js";
import { type Aligned, pairTokens } from "./pair-tokens.js";

const ANY_STRING = { name: "any.string" };

/** Written the same, but it stands for whole words, so the words beside it are no part of a random token. */
const ANY_WORDS = { name: "any.string" };

/** In characters that differ. */
const RANDOM_LENGTH = 8;

/** The narrowest placeholder that fits both texts. */
export function placeholderFor(texts: Both<string>, shapes: Shape[]): TemplatePart {
  const name = shapes.find((shape) => texts.every((text) => hasShape(shape, text)));
  return name ? { name } : ANY_STRING;
}

/** What random tokens, such as a JWT or a session id, are made of. */
function isTokenPiece(part: TemplatePart): boolean {
  return typeof part === "string" ? /^[\w+=.-]+$/.test(part) : isPlaceholder(part.name);
}

/** Two random tokens share a dash here and a digit there. Only words at the ends count: `report-….pdf`. */
function maskWholeToken(pieces: TemplatePart[]): TemplatePart[] {
  if (!pieces.includes(ANY_STRING)) return pieces;
  const text = pieces.map((piece) => (typeof piece === "string" ? piece : " ")).join("");
  const prefix = /^(?:[A-Za-z]{2,}[_=.-])*/.exec(text)?.[0] ?? "";
  const suffix = /(?:[.-][a-z]{2,})*\.?$/.exec(text)?.[0] ?? "";
  return [prefix, ANY_STRING, suffix];
}

function maskWholeTokens(parts: TemplatePart[]): TemplatePart[] {
  // A slash parts the segments of a path, which are pinned one by one, but base64 has slashes too.
  const isBase64Slash = (i: number): boolean =>
    parts[i] === "/" && [parts[i - 1], parts[i + 1]].every((part) => typeof part === "object" && isTokenPiece(part));
  const groups: TemplatePart[][] = [[]];
  for (const [i, part] of parts.entries()) {
    if (isTokenPiece(part) || isBase64Slash(i)) groups.at(-1)?.push(part);
    else groups.push([part], []);
  }
  return groups.flatMap(maskWholeToken);
}

/** A longer change is a random token, of which a piece may spell `up`. */
function isStatusChange(side: TemplatePart[]): boolean {
  return side.length <= 3 && side.some((token) => typeof token === "string" && (isGoodNews(token) || isBadNews(token)));
}

/** The differences, grouped by the unbroken run of letters, digits and dashes that they are in. */
function changesByRun(aligned: Aligned[]): Both<TemplatePart[]>[][] {
  const runs: Both<TemplatePart[]>[][] = [[]];
  for (const item of aligned) {
    if (Array.isArray(item) && item.flat().every(isTokenPiece)) runs.at(-1)?.push(item);
    else if (Array.isArray(item)) runs.push([item], []);
    else if (!isTokenPiece(item) && runs.at(-1)?.length) runs.push([]);
  }
  return runs;
}

/** Of some thousand random ids, one has `-ok-` in it. It is known by the jumble that differs around that, on both sides. */
function hasStatusChange(changes: Both<TemplatePart[]>[]): boolean {
  if (!changes.some((sides) => sides.some(isStatusChange))) return false;
  const texts = [0, 1].map((side) => changes.map((sides) => writeTemplate(sides[side] ?? [])).join(""));
  return !texts.every((text) => text.length >= RANDOM_LENGTH && /\d|[a-z][A-Z]/.test(text));
}

/** One pattern for both, unless they differ in a status word or in too many places. */
export function generalise(tokens: Both<TemplatePart[]>): TemplatePart[] | "status" | "too many" {
  const aligned = pairTokens(tokens);
  if (!aligned) return "too many";
  if (changesByRun(aligned).some(hasStatusChange)) return "status";
  const mask = (sides: Both<TemplatePart[]>): TemplatePart =>
    sides.some((side) => side.includes(" "))
      ? ANY_WORDS
      : placeholderFor(mapBoth(sides, writeTemplate), ["any.uuid", "any.timestamp", "any.number"]);
  return maskWholeTokens(aligned.map((item) => (Array.isArray(item) ? mask(item) : item)));
}
