/** Tells from a variable's name, and the scheme of its value, which part of a store's address it holds. */
import type { StoreType, Variable } from "./clues.js";
import { storeNamedIn } from "./stores.js";

/** All that the clues say about one variable. */
export interface KnownVariable {
  name: string;
  from: string;
  inCode: boolean;
  isLocal: boolean;
  scheme?: string;
  example?: string;
}

export type Part = "url" | "address" | "host" | "port" | "user" | "password" | "database" | "sslmode";

export interface Role {
  /** `database` and `cache` stand for whichever store the project has of that kind. */
  store: StoreType | "database" | "cache";
  part: Part;
}

const ENDINGS: [Part, RegExp][] = [
  ["url", /_(URL|URI|DSN|CONN(ECTION)?_?STR(ING)?)(_(UNPOOLED|NON_POOLING|DIRECT|READ|WRITE|REPLICA|PROD|DEV))?$/],
  ["address", /_ADDR(ESS)?$/],
  ["host", /_(HOST(NAME)?|SERVER)$/],
  ["port", /_PORT$/],
  ["user", /_USER(_?NAME)?$/],
  ["password", /_(PASS(WORD|WD)?|PWD)$/],
  ["database", /_(NAME|DB|DATABASE|DBNAME)$/],
  ["sslmode", /_SSL_?MODE$/],
];

const DATABASE_WORD = /(^|_)(DB|DATABASE|DATASOURCE|SQL|SQLALCHEMY|TYPEORM|RDS)_/;
const CACHE_WORD = /(^|_)(CACHE|BROKER)_/;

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
  const spaced = name.toUpperCase().replace(/^PG(?=HOST|PORT|USER|PASSWORD|DATABASE|SSLMODE)/, "PG_");
  const part = ENDINGS.find(([, ending]) => ending.test(spaced))?.[0];
  if (!part || /^(https?|amqps?)$/.test(scheme ?? "") || /ROOT_PASSWORD|^BULL_/.test(spaced)) return undefined;
  const store = storeNamedIn(spaced) ?? (DATABASE_WORD.test(spaced) ? "database" : undefined);
  if (store) return { store, part };
  return CACHE_WORD.test(spaced) && part !== "database" ? { store: "cache", part } : undefined;
}

/** The value that points a variable at the dependency called `name`. */
export function valueFor(part: Part, name: string, scheme = ""): string {
  const field = (key: string): string => `\${{ ${name}.${key} }}`;
  const address = `${field("host")}:${field("port")}`;
  if (part === "sslmode") return "disable";
  if (part === "address") return address;
  if (part !== "url") return field(part);
  if (/^jdbc:(postgresql|mysql|mariadb)$/.test(scheme)) return `${scheme}://${address}/${field("database")}`;
  // SQLAlchemy and GeoDjango choose their driver by the scheme.
  const namesDriver = /^(postgis|(postgresql|mysql|mariadb)\+\w+)$/.test(scheme);
  return namesDriver
    ? `${scheme}://${field("user")}:${field("password")}@${address}/${field("database")}`
    : field("url");
}
