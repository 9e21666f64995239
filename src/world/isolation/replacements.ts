/** What a redirected variable holds in place of the real address. */
import type { DependencyConfig } from "../../model/config.js";
import type { Field } from "./connection-strings.js";
import type { Redirect } from "./redirects.js";
import { isLocator } from "./store-variables.js";

type Fields = Readonly<Record<string, string | number>>;

/** The address at which one command may reach a dependency, if it may. */
export type FieldsOf = (dependency: DependencyConfig) => Fields | undefined;

/** A name that never resolves. To unset the variable would not do: clients then fall back on localhost. */
export const NOWHERE = "withheld.invalid";

export function withheldUrl(type: string): string {
  return `${type}://${NOWHERE}/withheld`;
}

/** Prisma empties a shadow database, so that must not be the one that the drills use. */
export function isWithheld({ variable }: Redirect): boolean {
  return /shadow/i.test(variable.name);
}

function fieldsFor(redirect: Redirect, fieldsOf: FieldsOf): Fields {
  const { dependency } = redirect;
  const nowhere = { url: withheldUrl(dependency.type), host: NOWHERE, port: 1 };
  return { ...nowhere, ...(isWithheld(redirect) ? {} : fieldsOf(dependency)) };
}

const OPPOSITES = new Map(
  Object.entries({ true: "false", True: "False", TRUE: "FALSE", 1: "0", yes: "no", on: "off" }),
);

/** A setting for TLS, which no proxy speaks, as its reader would spell "off". */
function switchedOff(text: string): string {
  return /^(ssl|tls|starttls)$/i.test(text) ? "" : (OPPOSITES.get(text) ?? text);
}

function replace(text: string, redirect: Redirect, fields: Fields): string | undefined {
  const { part, spelling, dependency } = redirect;
  const field: Field = (key) => String(fields[key] ?? "withheld");
  if (spelling) return text.replace(spelling.text, () => spelling.rewrite(field));
  if (part === "socket") return undefined;
  if (part === "sslmode") return "disable";
  if (part === "tls") return switchedOff(text);
  if (part === "key") return field("user");
  if (part === "bucket") return text.replace(/^(s3:\/\/)[^/]*|.*/s, (_, scheme = "") => scheme + field("bucket"));
  if (part === "address") return `${field("host")}:${field("port")}`;
  if (isLocator(part)) return field(part);
  // A server that the user runs may need a login that its `url` leaves out.
  const isUnknown = fields[part] === undefined || (fields[part] === "" && (dependency.url ?? dependency.start));
  return isUnknown ? text : field(part);
}

/** The value of the one variable that all of `redirects` are about. `undefined` removes it. */
export function replacedValue(value: string, redirects: Redirect[], fieldsOf: FieldsOf): string | undefined {
  return redirects.reduce<string | undefined>(
    (text, redirect) => text && replace(text, redirect, fieldsFor(redirect, fieldsOf)),
    value,
  );
}

const PORT_WORDS: Record<string, string> = { HOST: "PORT", Host: "Port", host: "port" };
const LIBPQ = { PGHOST: "host", PGPORT: "port", PGUSER: "user", PGPASSWORD: "password", PGDATABASE: "database" };

function companionParts({ variable: { name }, part, family, store }: Redirect): Record<string, string> {
  // Given no endpoint, an SDK goes to AWS itself.
  if (part === "bucket" || part === "key") return { AWS_ENDPOINT_URL_S3: "url" };
  if ((store === "smtp" || store === "s3") && part === "host")
    return { [name.replace(/[a-z]+$/i, (word) => (word === word.toUpperCase() ? "PORT" : "port"))]: "port" };
  if (/^PG(HOST|HOSTADDR|PORT|SERVICE)$/.test(name)) return LIBPQ;
  if (family === "MYSQL_*" && (part === "host" || part === "socket"))
    return { MYSQL_HOST: "host", MYSQL_PORT: "port", MYSQL_TCP_PORT: "port" };
  const port = name.replace(/(.*)(HOST|Host|host)(_?NAME|_?name|S|s)?/, (_, start, word) => start + PORT_WORDS[word]);
  return part === "host" && port !== name ? { [port]: "port" } : {};
}

/** Variables to set beside a host, where they are missing. Our host with the client's usual port is the user's own server. */
export function companionsOf(redirect: Redirect, fieldsOf: FieldsOf): [name: string, value: string][] {
  const fields = fieldsFor(redirect, fieldsOf);
  return Object.entries(companionParts(redirect))
    .filter(([, part]) => fields[part])
    .map(([name, part]) => [name, String(fields[part])]);
}
