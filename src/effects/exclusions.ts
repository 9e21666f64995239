/** What a dependency's `ignoreEffects`, and a recording's `unpinned`, leave out. */
import { holdsKeys } from "../criteria/effects.js";
import type { DependencyConfig } from "../model/config.js";
import type { Effect, PinnedRows, RecordedEffects, RowChange, RowEffect } from "../model/effect.js";
import type { JsonObject } from "../util/json.js";
import { isOnlyTouched } from "./columns.js";
import { isBackground, isMail, MAIL_PLACE, partsOf } from "./places.js";

/** A `*` stands for any part of a name: `events_*`. */
function fits(pattern: string, text: string | undefined): boolean {
  if (text === undefined || !pattern.includes("*")) return pattern === text;
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop() ?? "";
  const end = rest.reduce(
    (at, piece) => (at < 0 || !text.includes(piece, at) ? -1 : text.indexOf(piece, at) + piece.length),
    first.length,
  );
  return text.startsWith(first) && end >= 0 && text.endsWith(last) && text.length - last.length >= end;
}

/** A table may be named as SQL would have it. */
export function plainName(name: string): string {
  return name.replaceAll('"', "").replace(/^public\./, "");
}

type Named = Pick<DependencyConfig, "name" | "ignoreEffects">;

export class Exclusions {
  /** Whether nothing of the dependency is compared. */
  readonly isAll: boolean;
  readonly #dependency: string;
  readonly #entries: string[];

  constructor({ name, ignoreEffects }: Named, unpinned: string[] = []) {
    const own = unpinned.filter((entry) => entry.startsWith(`${name}.`)).map((entry) => entry.slice(name.length + 1));
    this.#dependency = name;
    this.isAll = ignoreEffects === true || unpinned.includes(name);
    this.#entries = [...(Array.isArray(ignoreEffects) ? ignoreEffects : []), ...own];
  }

  /** All that the config and the recording leave out. */
  static of(dependency: Named & Partial<Pick<DependencyConfig, "type">>, recorded: RecordedEffects = {}): Exclusions {
    const { name } = dependency;
    const { effects = {}, untouched = [], unpinned = [] } = recorded;
    const isUnnamed = holdsKeys(dependency) && !Object.hasOwn(effects, name) && !untouched.includes(name);
    return new Exclusions(dependency, isUnnamed ? [name] : unpinned);
  }

  hasTable(table: string): boolean {
    return this.isAll || this.#entries.some((entry) => fits(plainName(entry), plainName(table)));
  }

  hasColumn(table: string, column: string): boolean {
    return this.#entries.some(
      (entry) => entry.includes(".") && fits(plainName(entry), plainName(`${table}.${column}`)),
    );
  }

  /** A request is named by its whole path, a run by its first arguments, and a mail by its subject. */
  hasCall(call: JsonObject): boolean {
    const parts = partsOf(call);
    const isRequest = call.request !== undefined;
    const names = (entry: string): boolean => {
      if (isMail(call)) return entry === MAIL_PLACE || fits(entry, parts[0]);
      const wanted = entry.split(isRequest ? "/" : " ");
      return (!isRequest || wanted.length === parts.length) && wanted.every((part, i) => fits(part, parts[i] ?? ""));
    };
    return this.isAll || this.#entries.some(names);
  }

  /** What is left of a table's pins. */
  trimPins(table: string, kind: RowChange, pinned: PinnedRows[RowChange]): PinnedRows[RowChange] {
    if (!pinned) return undefined;
    if (Array.isArray(pinned)) {
      return pinned
        .map((row) => this.#trim(table, row))
        .filter((row) => kind !== "changed" || Object.values(row).some(Array.isArray));
    }
    const columns = pinned.columns?.filter((column) => !this.hasColumn(table, column));
    return kind === "changed" && columns?.length === 0
      ? undefined
      : { ...pinned, columns, ...(pinned.each && { each: this.#trim(table, pinned.each) }) };
  }

  /** What is left of the effects on this dependency. A row that changed only in columns that are left out goes too. */
  apply(effects: Effect[]): Effect[] {
    return effects.flatMap((effect): Effect[] => {
      if (effect.dependency !== this.#dependency) return [];
      if (effect.kind === "call") return this.hasCall(effect.call) ? [] : [effect];
      if (effect.isBookkeeping) return [];
      const { name } = effect.table;
      const trimmed: RowEffect = {
        ...effect,
        row: this.#trim(name, effect.row),
        before: this.#trim(name, effect.before),
      };
      const isGone = this.hasTable(name) || (effect.kind === "changed" && Object.keys(trimmed.before).length === 0);
      return isGone ? [] : [trimmed];
    });
  }

  /** The row with the columns that are left. */
  #trim(table: string, row: JsonObject): JsonObject {
    return Object.fromEntries(Object.entries(row).filter(([column]) => !this.hasColumn(table, column)));
  }
}

/** The effects that can be pinned: not ignored, no habit of the service's, and more than a timestamp. */
export function pinnable(
  effects: Effect[],
  dependencies: DependencyConfig[],
  background: string[],
  now: number,
  unpinned?: string[],
): Effect[] {
  return dependencies
    .flatMap((dependency) => new Exclusions(dependency, unpinned).apply(effects))
    .filter((effect) => !isBackground(effect, background, now) && !isOnlyTouched(effect, now));
}
