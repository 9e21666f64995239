/** Finds the variables that hold a store's address, or a part of one. */
import type { Address } from "../../process/addresses.js";
import {
  type ConnectionString,
  connectionStringsIn,
  isSealed,
  type Location,
  readLocations,
  readUrl,
} from "./connection-strings.js";
import { mailOrBucketIn } from "./mail-and-buckets.js";
import { anyStoreNamedIn, type NameRole, type Part, readName, USUAL_PORTS } from "./store-names.js";

export interface Variable {
  name: string;
  value: string;
  /** The `.env` file that holds it. Unset for one of the environment. */
  path?: string;
  line?: number;
  /** In a comment or an example file. */
  isDormant?: boolean;
}

export interface StoreVariable {
  variable: Variable;
  /** A dependency type, the name of another store, or `database` or `cache` where only that much is known. */
  store: string;
  part: Part;
  family?: string;
  /** Set where the value was recognised by its spelling. A value may hold several. */
  spelling?: ConnectionString;
  addresses: Address[];
  /** Set where it counts only if a dependency can stand in, and then in place of any other reading of the variable. */
  needsDependency?: true;
}

/** The parts that say where a server is, and not how to log in. With AWS, a key and a bucket are all the address there is. */
export function isLocator(part: Part): boolean {
  return ["url", "address", "host", "port", "socket", "bucket", "key"].includes(part);
}

/** Fills in `$NAME` and `${NAME:-default}`, as many loaders do. */
function expand(value: string, neighbours: Map<string, string>): string {
  return value.replace(/\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)/g, (whole, braced, fallback, bare) => {
    return neighbours.get(braced ?? bare) ?? fallback ?? whole;
  });
}

function addressesOf(locations: Location[], store: string, port = USUAL_PORTS[store]): Address[] {
  return locations.flatMap(({ host, port: own = port }) => (own && own < 65_536 ? { host, port: own } : []));
}

function storeOnPort(port: number | undefined): string | undefined {
  return Object.keys(USUAL_PORTS).find((store) => USUAL_PORTS[store] === port);
}

function bySpelling(variable: Variable, expanded: string): StoreVariable[] {
  const filledIn = connectionStringsIn(expanded);
  return connectionStringsIn(variable.value).map((spelling, index) => {
    const { locations } = filledIn[index] ?? spelling;
    const store = spelling.store ?? anyStoreNamedIn(variable.name) ?? storeOnPort(locations[0]?.port) ?? "database";
    const family = readName(variable.name)?.family;
    return { variable, store, part: "url", family, spelling, addresses: addressesOf(locations, store) };
  });
}

/** A URL whose scheme is no store's: a file, a store's HTTP interface, or nothing of the kind. */
function byOddUrl(variable: Variable, { family, kind, isDirect }: NameRole): StoreVariable[] {
  if (!isDirect) return [];
  const named = anyStoreNamedIn(family);
  const isFile = /^(file|sqlite3?):/.test(variable.value);
  if (isFile ? kind !== "database" : !/^https?:/.test(variable.value) || !(named ?? kind === "database")) return [];
  const store = isFile ? "SQLite" : `${named ?? "a database"} over HTTP`;
  return [{ variable, store, part: "url", family, addresses: addressesOf(readUrl(variable.value).locations, store) }];
}

function byName(variable: Variable, value: string, role: NameRole, members: Map<Part, string>): StoreVariable[] {
  const { family, kind } = role;
  if (/^(\w+:\/\/|file:|sqlite3?:)/.test(value) && role.part !== "port" && !isSealed(value))
    return byOddUrl(variable, role);
  const locations = ["url", "address", "host"].includes(role.part) ? readLocations(value) : [];
  const port = Number(members.get("port")) || readLocations(members.get("host") ?? value)[0]?.port;
  const store = anyStoreNamedIn(family) ?? storeOnPort(port) ?? kind;
  if (!store || !(role.isDirect || members.has("host") || storeOnPort(port) || locations[0]?.port)) return [];
  if (role.part === "port" && !members.has("host")) locations.push({ host: "localhost" });
  const part = locations[0]?.port ? "address" : role.part;
  return [{ variable, store, part, family, addresses: addressesOf(locations, store, port) }];
}

/** `DB_PATH=data/dev.db`. */
function byFileName(variable: Variable): StoreVariable[] {
  const isFile = /(^|_)(DB|DATABASE|SQLITE)/i.test(variable.name) && /^[^:]+\.(db|sqlite3?)$/.test(variable.value);
  return isFile ? [{ variable, store: "SQLite", part: "url", addresses: [] }] : [];
}

/** `variables` are those of one place: a file, or the environment. */
export function storeVariablesIn(variables: Variable[]): StoreVariable[] {
  // What is in force wins over what is commented out.
  const ranked = variables.toSorted((a, b) => Number(!a.isDormant) - Number(!b.isDormant));
  const values = new Map(ranked.map(({ name, value }) => [name, value]));
  const families = new Map<string, Map<Part, string>>();
  for (const { name, value } of ranked) {
    const { family, part } = readName(name) ?? {};
    if (family && part && value)
      families.set(family, (families.get(family) ?? new Map()).set(part, expand(value, values)));
  }
  const stores = variables.flatMap((variable) => {
    const expanded = expand(variable.value, values);
    const spelled = bySpelling(variable, expanded);
    const role = readName(variable.name);
    if (spelled.length > 0 || variable.value === "") return spelled;
    const named = role ? byName(variable, expanded, role, families.get(role.family) ?? new Map()) : [];
    return named.length > 0 ? named : byFileName(variable);
  });
  return [
    ...stores,
    ...variables.flatMap((variable) => mailOrBucketIn(variable, expand(variable.value, values), values)),
  ];
}
