/** Finds which tokens of one text stand for which of another. */
import { LIMITS } from "../../core/limits.js";
import { type TemplatePart, writeTemplate } from "../../core/template.js";
import { stretchesOf } from "../stretches.js";
import { type Both, mapBoth } from "./known.js";

/** A token that both texts have, or what each has in its place. */
export type Aligned = TemplatePart | Both<TemplatePart[]>;

/** Tokens with no space or punctuation between them but what ids and paths have. */
interface Run {
  tokens: TemplatePart[];
  text: string;
  mayBeId: boolean;
}

function sameToken(a: TemplatePart, b: TemplatePart): boolean {
  return typeof a === "string" || typeof b === "string" ? a === b : a.name === b.name;
}

/** The items of each stretch that the lists share or differ in. */
function stretches<Item>(
  [a, b]: Both<Item[]>,
  isAlike: (a: Item, b: Item) => boolean,
): { sides: Both<Item[]>; isShared: boolean }[] | undefined {
  return stretchesOf(a, b, isAlike, LIMITS.textEdits)?.map(({ first, second, isShared }) => ({
    sides: [a.slice(...first), b.slice(...second)],
    isShared,
  }));
}

function byToken(tokens: Both<TemplatePart[]>): Aligned[] | undefined {
  return stretches(tokens, sameToken)?.flatMap(({ sides, isShared }): Aligned[] => (isShared ? sides[1] : [sides]));
}

function runsOf(tokens: TemplatePart[]): Run[] {
  const groups: TemplatePart[][] = [[]];
  for (const token of tokens) {
    if (typeof token !== "string" || /^[\w+=./-]+$/.test(token)) groups.at(-1)?.push(token);
    else groups.push([token], []);
  }
  return groups
    .filter(({ length }) => length > 0)
    .map((group) => {
      const text = writeTemplate(group);
      return { tokens: group, text, mayBeId: /\d|[a-z][A-Z]|\w{16}/.test(text) };
    });
}

/** Any id may stand for any other here, so however many there are, they cost no search. */
function byRun(tokens: Both<TemplatePart[]>): Aligned[] | undefined {
  const isAlike = (a: Run, b: Run): boolean => a.text === b.text || (a.mayBeId && b.mayBeId);
  const within = (sides: Both<TemplatePart[]>): Aligned[] => byToken(sides) ?? [sides];
  return stretches(mapBoth(tokens, runsOf), isAlike)?.flatMap(({ sides, isShared }) => {
    if (!isShared) return within(mapBoth(sides, (runs) => runs.flatMap((run) => run.tokens)));
    return sides[0].flatMap((run, i) => {
      const other = sides[1][i] ?? run;
      return run.text === other.text ? run.tokens : within([run.tokens, other.tokens]);
    });
  });
}

/** `undefined` if the texts differ in more than the limit, not counting ids. */
export function pairTokens(tokens: Both<TemplatePart[]>): Aligned[] | undefined {
  return byToken(tokens) ?? byRun(tokens);
}
