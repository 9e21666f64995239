import { visit } from "jsonc-parser";
import { ExactNumber, type Json, toNumber } from "../util/json.js";
import { LIMITS } from "./limits.js";

/** What `JSON.parse` does not tell. `exact` is set if a number has digits that it would lose. */
interface Traits {
  exact?: true;
  duplicateKey?: string;
}

export type ParsedJson = (Traits & { json: Json }) | { tooDeep: true } | undefined;

export type CheckedJson = (Traits & { json?: Json }) | { tooDeep: true } | undefined;

/** An object or an array that has begun. An array has no `key`, and its members go by their index. */
interface Open {
  members: Map<string | number, Json>;
  key?: string;
}

/** A literal this short, with no exponent, always fits a double. */
const SURELY_SAFE = /^[^eE]{1,15}$/;

/** Stops the visitor, which recurses. */
class TooDeep extends Error {}

/** It builds no value, since a large body's takes many times its size. Throws at what is not JSON. */
function inspect(text: string): Traits {
  const found: Traits = {};
  const open: (Set<string> | undefined)[] = [];
  const begin = (keys?: Set<string>): void => {
    if (open.push(keys) > LIMITS.nesting) throw new TooDeep();
  };
  visit(
    text,
    {
      onArrayBegin: () => begin(),
      onObjectBegin: () => begin(new Set()),
      onArrayEnd: () => void open.pop(),
      onObjectEnd: () => void open.pop(),
      onObjectProperty(key) {
        if (open.at(-1)?.has(key)) found.duplicateKey ??= key;
        open.at(-1)?.add(key);
      },
      onLiteralValue(value: Json, offset, length) {
        if (withDigits(value, text, offset, length) instanceof ExactNumber) found.exact = true;
      },
      onError() {
        throw new SyntaxError();
      },
    },
    { disallowComments: true },
  );
  return found;
}

function withDigits(value: Json, text: string, offset: number, length: number): Json {
  const literal = typeof value === "number" && text.slice(offset, offset + length);
  return literal && !SURELY_SAFE.test(literal) ? toNumber(literal) : value;
}

function readExactly(text: string): Json {
  const outer: Open[] = [];
  let open: Open = { members: new Map() };
  const add = (value: Json): void => void open.members.set(open.key ?? open.members.size, value);
  const begin = (): void => {
    outer.push(open);
    open = { members: new Map() };
  };
  const end = (value: Json): void => {
    open = outer.pop() ?? open;
    add(value);
  };
  visit(text, {
    onArrayBegin: begin,
    onObjectBegin: begin,
    onArrayEnd: () => end([...open.members.values()]),
    onObjectEnd: () => end(Object.fromEntries(open.members)),
    onObjectProperty(key) {
      open.key = key;
    },
    onLiteralValue: (value: Json, offset, length) => add(withDigits(value, text, offset, length)),
  });
  return open.members.get(0) ?? null;
}

/** What `parseJson` would say, where the value is not needed. */
export function checkJson(text: string): CheckedJson {
  try {
    return inspect(text);
  } catch (error) {
    return error instanceof TooDeep ? parseJson(text) : undefined;
  }
}

/** Parses JSON as it was sent: long numbers keep their digits and a repeated key is reported. */
export function parseJson(text: string): ParsedJson {
  try {
    const json: Json = JSON.parse(text);
    const found = inspect(text);
    return { json: found.exact ? readExactly(text) : json, ...found };
  } catch (error) {
    return error instanceof TooDeep ? { tooDeep: true } : undefined;
  }
}

/** The value alone, or `undefined` for a text that is not JSON or is nested too deeply. */
export function jsonIn(text: string): Json | undefined {
  const parsed = parseJson(text);
  return parsed && "json" in parsed ? parsed.json : undefined;
}
