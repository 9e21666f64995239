/** The `name=value` pairs of a query, a form, the cookies or a matrix. */
import { unescape as percentDecode } from "node:querystring";
import type { Reading } from "./interpret.js";

export interface Pair {
  name: string;
  /** Still encoded, since a comma between items is not one in an item. */
  value: string;
}

export type Decode = (text: string) => string;

export const formDecode: Decode = (text) => percentDecode(text.replaceAll("+", " "));

export function pairsOf(text: string, separator: string | RegExp, decode: Decode): Pair[] {
  return text
    .split(separator)
    .filter(Boolean)
    .map((pair) => {
      const [name = "", value = ""] = pair.split(/=(.*)/s);
      return { name: decode(name), value };
    });
}

/** `a` for `a[b][c]`. */
export function stemOf(name: string): string {
  return /^([^[]+)(\[[^[\]]*\])+$/.exec(name)?.[1] ?? name;
}

/** Whether the pair is `name[...]`. */
export function isBelow(pair: Pair, name: string): boolean {
  return pair.name.startsWith(name) && /^(\[[^[\]]*\])+$/.test(pair.name.slice(name.length));
}

type Entry = [keys: string[], value: string];

function nest(entries: Entry[]): Reading {
  const leaves = entries.filter(([keys]) => keys.join("") === "");
  if (leaves.length === entries.length) {
    const [only, second] = leaves;
    return only && !second && only[0].length === 0 ? only[1] : leaves.map(([, value]) => value);
  }
  const groups = new Map<string, Entry[]>();
  let index = 0;
  for (const [[key = "", ...rest], value] of entries) {
    // In `a[][b]=1&a[][b]=2`, a name that comes again begins the next item.
    if (key === "" && groups.get(String(index))?.some(([keys]) => keys.join() === rest.join())) index++;
    const name = key || String(index);
    groups.set(name, [...(groups.get(name) ?? []), [rest, value]]);
  }
  return new Map([...groups].map(([key, group]) => [key, nest(group)]));
}

/** What pairs such as `name[a][b]=1` and `name[c][]=2` make together. */
export function readBrackets(pairs: Pair[], name: string, decode: Decode): Reading {
  const keysOf = (pair: Pair): string[] =>
    [...pair.name.slice(name.length).matchAll(/\[(.*?)\]/g)].map(([, key]) => key ?? "");
  return nest(pairs.map((pair) => [keysOf(pair), decode(pair.value)]));
}

/** The pairs as the members of an object. A name that comes again makes a list. */
export function readMembers(pairs: Pair[], decode: Decode): Map<string, Reading> {
  const names = [...new Set(pairs.map(({ name }) => name))];
  return new Map(
    names.map((name) => [
      name,
      readBrackets(
        pairs.filter((pair) => pair.name === name),
        name,
        decode,
      ),
    ]),
  );
}
