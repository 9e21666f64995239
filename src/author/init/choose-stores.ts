/** Which stores the service uses, where its files speak of several. */
import { anyStoreNamedIn, type StoreType, storeNamedIn } from "../../world/isolation/store-names.js";
import type { Clues, Guess } from "./clues.js";
import { byLikelihood } from "./stores.js";
import type { KnownVariable, Role } from "./variables.js";

export type Addressing = KnownVariable & Role;

/** A variable by which the code chooses among its databases. */
export const SELECTOR = /^(DB|(DB|DATABASE|TYPEORM)_(TYPE|CONNECTION|ENGINE|DIALECT|CLIENT|DRIVER|ADAPTER|VENDOR))$/;

export const isDatabase = (type: Role["store"]): boolean => type !== "redis" && type !== "cache";

/** Whether the code reads a database's address from a variable that does not say which it is. */
function hasGeneralAddress(variables: Addressing[]): boolean {
  return variables.some(({ inCode, store, part }) => inCode && store === "database" && /url|host|address/.test(part));
}

/** The stores that the code uses. Files that only list variables or servers count where nothing better is known. */
function candidates({ drivers, servers }: Clues, variables: Addressing[]): Guess<StoreType>[] {
  const namedBy = (list: Addressing[]): Guess<StoreType>[] =>
    list.flatMap(({ store, from }) => (store === "database" || store === "cache" ? [] : { value: store, from }));
  const hinted = [...namedBy(variables), ...servers];
  const named = namedBy(variables.filter(({ inCode }) => inCode));
  const backed = drivers.filter(({ value }) => hinted.some((hint) => hint.value === value));
  const isNamed = ({ value }: Guess<StoreType>): boolean => named.some((it) => it.value === value);
  // An address that none of those needs is that of another driver.
  const isSpare = hasGeneralAddress(variables) && backed.filter(({ value }) => isDatabase(value)).every(isNamed);
  const confirmed = [...backed, ...named, ...(isSpare ? drivers.filter(({ value }) => isDatabase(value)) : [])];
  const ofKind = (database: boolean): Guess<StoreType>[] => {
    const lists = [confirmed, drivers, drivers.length === 0 ? hinted : []];
    const best = lists.map((list) => list.filter(({ value }) => isDatabase(value) === database));
    return best.find((list) => list.length > 0) ?? [];
  };
  const isBacked = (type: StoreType): boolean => [...drivers, ...servers].some(({ value }) => value === type);
  return [...ofKind(true), ...ofKind(false)]
    .filter(({ value }, index, all) => all.findIndex((other) => other.value === value) === index)
    .map((it) => (isBacked(it.value) ? it : { ...it, doubt: "only variables speak of it, and no driver was found" }));
}

/** The first is the database that variables such as `DB_HOST` stand for. */
export function chooseStores(
  clues: Clues,
  variables: Addressing[],
  known: KnownVariable[],
): { types: Guess<StoreType>[]; warnings: string[] } {
  const all = candidates(clues, variables);
  const selector = known.find(
    ({ name, inCode, example = "" }) => inCode && SELECTOR.test(name) && anyStoreNamedIn(example),
  );
  const byExample = storeNamedIn(selector?.example ?? "");
  const [selected]: (Guess<StoreType> | undefined)[] = [
    ...clues.selected,
    ...(selector && byExample ? [{ value: byExample, from: selector.from }] : []),
  ];
  const databases = byLikelihood(all.filter(({ value }) => isDatabase(value)));
  const hasOwn = ({ value }: Guess<StoreType>): boolean => variables.some((it) => it.inCode && it.store === value);
  const general = hasGeneralAddress(variables);
  const bySchemeOfUrl = databases.find(({ value }) =>
    variables.some((it) => it.store === value && /^(DB|DATABASE)_UR/.test(it.name)),
  );
  const first =
    selected ?? bySchemeOfUrl ?? (general ? databases.find((it) => !hasOwn(it)) : undefined) ?? databases[0];
  const caches = all.filter(({ value }) => !isDatabase(value));
  const warnings =
    selector && !byExample && !first
      ? [
          `${selector.name} is ${selector.example}, for which there is no dependency type. Drills would write to your own data there, so point the service at a copy in \${{ tmp }}.`,
        ]
      : [];
  if (!first) return { types: caches, warnings };

  // A second database with no address or driver of its own is an alternative to the first, as is any SQL one beside a chosen one.
  const others = databases.filter(({ value }) => value !== first.value);
  const hasDriver = ({ value }: Guess<StoreType>): boolean => clues.drivers.some((it) => it.value === value);
  const isAlternative = (it: Guess<StoreType>): boolean =>
    (selected && it.value !== "mongodb") || !hasOwn(it) || (hasDriver(first) && !hasDriver(it));
  const dropped = others.filter(isAlternative).map(({ value }) => value);
  const doubt =
    dropped.length > 0 ? `${dropped.join(" or ")} may be used in its place or beside it, and is left out` : undefined;
  return {
    types: [{ ...first, doubt: first.doubt ?? doubt }, ...others.filter((it) => !isAlternative(it)), ...caches],
    warnings,
  };
}
