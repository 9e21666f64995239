import type { Span, UsageError } from "../core/errors.js";
import { valueAt } from "../match/select.js";
import type { DependencyConfig } from "../model/config.js";
import type { Json, JsonPath } from "../util/json.js";
import { mapValues } from "../util/objects.js";

/** A file's values, which still know their lines. */
export interface Source {
  readonly value: Json;
  at(path: JsonPath): Span;
  /** A scalar as it was typed, so that `1.10` and `007` stay that where text is meant. */
  typed(path: JsonPath, value: unknown): string;
  error(path: JsonPath, message: string, next?: string): UsageError;
}

/** Where a value stands in a file, and what may be named there. */
export interface Place {
  source: Source;
  path: JsonPath;
  dependencies: DependencyConfig[];
  /** What `${{ … }}` may hold. */
  names: string[];
}

export function within<P extends Place>(place: P, ...steps: JsonPath): P {
  return { ...place, path: [...place.path, ...steps] };
}

export function withNames<P extends Place>(place: P, names: string[]): P {
  return { ...place, names: [...place.names, ...names] };
}

export function spanOf({ source, path }: Place): Span {
  return source.at(path);
}

/** The value as the file has it, before any default. */
export function writtenAt({ source, path }: Place): Json | undefined {
  return valueAt(source.value, path);
}

export function errorAt({ source, path }: Place, message: string, next?: string): UsageError {
  return source.error(path, message, next);
}

/** Reads a `scalar`. */
export function readScalar(raw: unknown, { source, path }: Place): string {
  return source.typed(path, raw);
}

/** Reads a mapping of scalars. */
export function readTexts(raw: Record<string, unknown>, place: Place): Record<string, string> {
  return mapValues(raw, (value, key) => readScalar(value, within(place, key)));
}

/** Reads a `oneOrMore` of scalars. */
export function readTextList(raw: unknown[], place: Place): string[] {
  const isList = Array.isArray(valueAt(place.source.value, place.path));
  return raw.map((value, index) => readScalar(value, isList ? within(place, index) : place));
}
