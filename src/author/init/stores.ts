import { type StoreType, storeNamedIn } from "../../world/isolation/store-names.js";
import type { Guess } from "./clues.js";

export function storesNamedIn(names: string[], from: string): Guess<StoreType>[] {
  return names.flatMap((name) => storeNamedIn(name) ?? []).map((value) => ({ value, from }));
}

const LIKELIEST_FIRST: StoreType[] = ["postgres", "mysql", "mongodb", "redis"];

/** For a project that can run on any of several. */
export function byLikelihood<Store extends Guess<StoreType>>(stores: Store[]): Store[] {
  return stores.toSorted((a, b) => LIKELIEST_FIRST.indexOf(a.value) - LIKELIEST_FIRST.indexOf(b.value));
}

/** `postgres` for `postgres://…`, and `jdbc:mysql` for `jdbc:mysql://…`. A scheme alone is no URL. */
export function schemeOf(value: string): string | undefined {
  return /^((?:jdbc:)?[a-z][a-z\d+]*):\/\/(?!["'`]|$)/.exec(value)?.[1];
}
