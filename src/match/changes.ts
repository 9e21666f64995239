/** Where two long values differ, word by word. */
import type { Scope } from "../core/template.js";
import { type Fits, type Gap, gapsBetween } from "./gaps.js";
import type { Range } from "./stretches.js";
import { matchesText } from "./text-pattern.js";

/** A word with the spaces after it, or one other character. An id, a time or a JSON member is one word, names included. */
const WORD = /(?:[\w+=.:"'\\-]+|\$\{\{[^{}]{0,200}\}\}){1,100} *|[\ud800-\udbff]?./gs;

/** What is left of a longer value counts as one word. */
const MAX_WORDS = 300_000;

/** A mark is widened by this much at most, to hold whole words. */
const MAX_WIDENING = 20;

function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (words.length === MAX_WORDS) return [...words, text.slice(index)];
    words.push(word);
  }
  return words;
}

/** Turns ranges of words, which must come in order, into ranges of characters. */
function locator(words: string[]): (range: Range) => Range {
  let [index, offset] = [0, 0];
  const offsetOf = (word: number): number => {
    for (; index < word; index++) offset += words[index]?.length ?? 0;
    return offset;
  };
  return ([from, to]) => [offsetOf(from), offsetOf(to)];
}

const quotesIn = (text: string): number => text.match(/(?<!\\)"/g)?.length ?? 0;

/** Values are shown as JSON. There a name may stand for a number, but never for more than one string. */
function fitsIn(scope: Scope): Fits {
  return (pattern, text) => {
    if (pattern === text) return true;
    if (!pattern.includes("${{")) return false;
    const bare = pattern.replace(/"(\$\{\{[^{}]*\}\})"/g, "$1");
    return [pattern, bare].some((form) => matchesText(form, text, scope) && quotesIn(text) <= quotesIn(form));
  };
}

const PART_OF_WORD = /[A-Za-z\d]/;

/** How many characters the two share at one end, short of the word in which they part. `at` reads from that end. */
function sharedAtEnd(a: string, b: string, at: (text: string, index: number) => string): number {
  const limit = Math.min(a.length, b.length);
  let shared = 0;
  while (shared < limit && at(a, shared) === at(b, shared)) shared++;
  const isInWord = [a, b].some((text) => PART_OF_WORD.test(at(text, shared)));
  let whole = shared;
  while (isInWord && shared - whole <= MAX_WIDENING && PART_OF_WORD.test(at(a, whole - 1))) whole--;
  return shared - whole > MAX_WIDENING ? shared : whole;
}

function narrowed(gap: Gap, wanted: string, got: string): Gap {
  const [a, b] = [wanted.slice(...gap.wanted), got.slice(...gap.got)];
  const shared = sharedAtEnd(a, b, (text, index) => text.charAt(index));
  // An escape, such as `\n`, stays whole.
  const head = a[shared - 1] === "\\" ? shared - 1 : shared;
  const tail = sharedAtEnd(a.slice(head), b.slice(head), (text, index) => text.charAt(text.length - 1 - index));
  const inner = ([from, to]: Range): Range => [from + head, to - tail];
  return { wanted: inner(gap.wanted), got: inner(gap.got) };
}

/** The ranges of characters that differ. With a `scope`, `wanted` is a pattern, and what fits its names is no change. */
export function changesBetween(wanted: string, got: string, scope?: Scope): Gap[] {
  const [a, b] = [wordsOf(wanted), wordsOf(got)];
  const [inWanted, inGot] = [locator(a), locator(b)];
  const gaps = gapsBetween(a, b, scope ? fitsIn(scope) : Object.is, "");
  return gaps.map((gap) => narrowed({ wanted: inWanted(gap.wanted), got: inGot(gap.got) }, wanted, got));
}
