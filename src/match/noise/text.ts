import { diffArrays } from "diff";
import { type TemplatePart, writeTemplate } from "../../model/template.js";
import { hasShape, SHAPES, type Shape } from "../text-pattern.js";
import { isNearNow } from "./clock.js";
import type { Both } from "./known.js";

const STATUS_WORD =
  /^(ok|up|down|pass(ed|ing)?|fail(ed|ing|ure)?|error|warn(ing)?|(un)?healthy|(un)?available|degraded|ready|success|pending|true|false)$/i;

/** An id, a time, a number that is no part of a word (a unit may follow), a word, or any other character. */
const TOKEN = new RegExp(
  String.raw`${SHAPES["any.uuid"]}|${SHAPES["any.timestamp"]}|\d+(?:\.\d+)?(?=(?:ms|µs|ns|s)\b|(?![\p{L}\d_]))|[\p{L}\d_]+|[^]`,
  "gu",
);

/** Fewer unchanged characters than this between two changes are chance, as with the dashes in a random token. */
const ANCHOR_LENGTH = 4;

const ANY_STRING = { name: "any.string" };

export function isStatusWord(text: string): boolean {
  return STATUS_WORD.test(text);
}

/** The narrowest placeholder that fits both texts. */
export function placeholderFor(texts: Both<string>, shapes: Shape[] = ["any.uuid", "any.timestamp"]): TemplatePart {
  return { name: shapes.find((shape) => texts.every((text) => hasShape(shape, text))) ?? ANY_STRING.name };
}

/** Splits into tokens, and masks what is a reading of the clock even if both recordings happened to agree on it. */
function tokenise(parts: TemplatePart[], now: number): TemplatePart[] {
  return parts.flatMap((part) => {
    if (typeof part !== "string") return [part];
    return [...part.matchAll(TOKEN)].map(({ 0: token, index }): TemplatePart => {
      if (!/^\d|GMT$/.test(token)) return token;
      if (hasShape("any.timestamp", token)) return isNearNow(token, now) ? { name: "any.timestamp" } : token;
      const timed = /^ ?(ms|µs)\b/.test(part.slice(index + token.length, index + token.length + 4));
      return hasShape("any.number", token) && (timed || isNearNow(Number(token), now)) ? { name: "any.number" } : token;
    });
  });
}

interface Stretch {
  sides: Both<TemplatePart[]>;
  same: boolean;
}

function sameToken(a: TemplatePart, b: TemplatePart): boolean {
  return typeof a === "string" || typeof b === "string" ? a === b : a.name === b.name;
}

/** Alternating stretches in which the two texts agree and differ. */
function align([first, second]: Both<TemplatePart[]>): Stretch[] {
  const changes = diffArrays(first, second, { comparator: sameToken, maxEditLength: 2000 });
  if (!changes) return [{ sides: [first, second], same: false }];
  const stretches: Stretch[] = [];
  for (const { value, added, removed } of changes) {
    const same = !added && !removed;
    if (stretches.at(-1)?.same !== same) stretches.push({ sides: [[], []], same });
    const sides = stretches.at(-1)?.sides ?? [[], []];
    if (!added) sides[0] = sides[0].concat(value);
    if (!removed) sides[1] = sides[1].concat(value);
  }
  return stretches;
}

function generaliseChange({ sides }: Stretch): TemplatePart {
  return placeholderFor(
    [writeTemplate(sides[0]), writeTemplate(sides[1])],
    ["any.uuid", "any.timestamp", "any.number"],
  );
}

/** Widens each `any.string` over the characters next to it that two random tokens may share by chance. */
function absorbNeighbours(template: string): string {
  const any = String.raw`\$\{\{ any\.string \}\}`;
  const chance = String.raw`(?:[\w+/=.-]{0,${ANCHOR_LENGTH - 1}}\$\{\{ any\.(?:string|number) \}\})*`;
  const before = String.raw`(?:\$\{\{ any\.number \}\}[\w+/=.-]{0,${ANCHOR_LENGTH - 1}})*`;
  return template.replace(new RegExp(`${before}${any}${chance}`, "g"), () => writeTemplate([ANY_STRING]));
}

/** One pattern for both texts, or `undefined` if they differ in a status word. */
export function generaliseText(texts: Both<TemplatePart[]>, now: number): string | undefined {
  const stretches = align([tokenise(texts[0], now), tokenise(texts[1], now)]);
  const saysStatus = (side: TemplatePart[]): boolean =>
    side.length <= 3 && side.some((token) => typeof token === "string" && isStatusWord(token));
  if (stretches.some(({ same, sides }) => !same && sides.some(saysStatus))) return undefined;

  const parts = stretches.flatMap((stretch) => (stretch.same ? stretch.sides[0] : [generaliseChange(stretch)]));
  const template = writeTemplate(parts);
  if (stretches.every(({ same }) => same)) return template;
  // Of an opaque token, such as a JWT or a session id, nothing can be relied on.
  const opaque = /^[\w+=.-]*$/.test(parts.filter((part) => typeof part === "string").join(""));
  const names = parts.flatMap((part) => (typeof part === "string" ? [] : part.name));
  if (opaque && names.includes(ANY_STRING.name) && names.every((name) => name.startsWith("any."))) {
    return writeTemplate([ANY_STRING]);
  }
  return absorbNeighbours(template);
}
