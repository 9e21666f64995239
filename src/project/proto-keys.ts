/**
 * zod leaves a key named `__proto__` out of a mapping without a word, and a drill for prototype pollution has to send
 * one. So while a file is validated, that key has one more `_` at its end, as has each key that this could clash with.
 */
import { isObject } from "../util/json.js";

function renameKeys(value: unknown, rename: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => renameKeys(item, rename));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [rename(key), renameKeys(item, rename)]));
}

export function hideProtoKeys(value: unknown): unknown {
  return renameKeys(value, (key) => key.replace(/^__proto_{2,}$/, "$&_"));
}

/** A hidden key as the file has it. */
export function realKey(key: string): string {
  return key.replace(/^(__proto_{2,})_$/, "$1");
}

export function restoreProtoKeys<T>(value: T): T {
  return renameKeys(value, realKey) as T;
}
