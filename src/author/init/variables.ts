/** Tells from a variable's name, and the scheme of its value, which part of a store's address it holds. */
import { urlUnder } from "../../world/isolation/connection-strings.js";
import { type Part, readName, type StoreType, storeNamedIn } from "../../world/isolation/store-names.js";
import type { Variable } from "./clues.js";

/** All that the clues say about one variable. */
export interface KnownVariable {
  name: string;
  from: string;
  inCode: boolean;
  isLocal: boolean;
  scheme?: string;
  example?: string;
}

export interface Role {
  /** `database` and `cache` stand for whichever store the project has of that kind. */
  store: StoreType | "database" | "cache";
  part: Part;
}

export function mergeVariables(variables: Variable[]): KnownVariable[] {
  const known = new Map<string, KnownVariable>();
  for (const { name, from, origin, scheme, example } of variables) {
    const earlier = known.get(name);
    known.set(name, {
      name,
      from: earlier?.from ?? from,
      inCode: earlier?.inCode || origin === "code",
      isLocal: earlier?.isLocal || origin === "local",
      scheme: earlier?.scheme ?? scheme,
      example: earlier?.example ?? example,
    });
  }
  return [...known.values()].filter(({ name }) => /^[A-Za-z_]\w*$/.test(name));
}

export function roleOf({ name, scheme }: KnownVariable): Role | undefined {
  // Prisma uses a shadow database only to write migrations, and refuses one that is the main database.
  if (name.includes("SHADOW")) return undefined;
  const byScheme = storeNamedIn(scheme ?? "");
  if (byScheme) return { store: byScheme, part: "url" };
  const { part, family = "", kind } = readName(name) ?? {};
  if (!part || part === "socket" || /^(https?|amqps?)$/.test(scheme ?? "")) return undefined;
  if (/ROOT_PASSWORD|^BULL_/i.test(name)) return undefined;
  const store = storeNamedIn(family) ?? kind;
  return store && !(store === "cache" && part === "database") ? { store, part } : undefined;
}

/** The value that points a variable at the dependency called `name`. */
export function valueFor(part: Part, name: string, scheme = ""): string {
  const field = (key: string): string => `\${{ ${name}.${key} }}`;
  if (part === "sslmode") return "disable";
  if (part === "address") return `${field("host")}:${field("port")}`;
  return part === "url" ? urlUnder(scheme, field) : field(part);
}

/** A switch, spelled as its example is, or else as its language does. */
export function spelled(isOn: boolean, { example = "", from }: KnownVariable): string {
  if (/^[01]$/.test(example)) return isOn ? "1" : "0";
  const isCapital = example ? /^(True|False)$/.test(example) : from.endsWith(".py");
  return String(isOn).replace(/^./, (first) => (isCapital ? first.toUpperCase() : first));
}
