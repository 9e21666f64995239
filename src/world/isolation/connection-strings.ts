/** The ways in which one string spells a whole connection: finding them, and writing another in the same way. */
import type { Address } from "../../process/addresses.js";
import { anyStoreNamedIn } from "./store-names.js";

/** `url`, `host`, `port`, `user`, `password` or `database` of the server that is to stand in. */
export type Field = (key: string) => string;

/** An address as it is written, which may leave the port out. */
export type Location = Pick<Address, "host"> & { port?: number };

export interface ConnectionString {
  text: string;
  /** Unset where the spelling does not tell. */
  store?: string;
  locations: Location[];
  rewrite(field: Field): string;
}

/** Whether only a loader can tell the value: dotenvx decrypts it, or 1Password looks it up. */
export function isSealed(value: string): boolean {
  return /^(encrypted:|op:\/\/)/.test(value);
}

/** `db`, `db:5432` or `[::1]:5432`, or several with commas between. */
export function readLocations(hosts: string): Location[] {
  return hosts.split(",").flatMap((item) => {
    const [, host, port] = /^\s*(\[[\da-f:]+\]|[\w.-]+)(?::(\d{1,5}))?\s*$/i.exec(item) ?? [];
    return host ? { host: host.toLowerCase(), port: port ? Number(port) : undefined } : [];
  });
}

/** The server's URL, under `scheme` where that chooses the driver. */
export function urlUnder(scheme: string, field: Field): string {
  const address = `${field("host")}:${field("port")}`;
  if (/^jdbc:(postgresql|mysql|mariadb)$/.test(scheme)) return `${scheme}://${address}/${field("database")}`;
  return /^(postgis|ecto|mysql2|trilogy|r2dbc:\w+|(postgresql|mysql|mariadb)\+\w+)$/.test(scheme)
    ? `${scheme}://${field("user")}:${field("password")}@${address}/${field("database")}`
    : field("url");
}

/** Any URL as a connection string. It is not parsed by `URL`, since passwords are often not escaped, and hosts many. */
export function readUrl(text: string): ConnectionString {
  const [, scheme = "", rest = ""] = /^(.*?):\/\/(.*)$/s.exec(text) ?? [];
  const [hosts = ""] = rest.slice(rest.replace(/\?[\w.]+=.*/s, "").lastIndexOf("@") + 1).split(/[/?#;]/);
  const option = (key: string): string | undefined => new RegExp(`[?&]${key}=([^&]*)`).exec(rest)?.[1];
  const port = Number(option("port")) || undefined;
  return {
    text,
    store: scheme === "ecto" ? "postgres" : anyStoreNamedIn(scheme),
    locations: readLocations(option("host") ?? hosts).map((location) => ({ ...location, port: port ?? location.port })),
    rewrite(field) {
      const login =
        scheme.startsWith("jdbc:") && option("user") ? `?user=${field("user")}&password=${field("password")}` : "";
      return urlUnder(scheme.toLowerCase(), field) + login;
    },
  };
}

const SCHEME = String.raw`(?:jdbc:|r2dbc:)?[a-z][a-z\d+]{1,30}:\/\/`;
const ONE_URL = new RegExp(String.raw`^${SCHEME}(?:(?!:\/\/).)*$`, "i");
const URLS_WITHIN = new RegExp(String.raw`\b${SCHEME}(?:(?![,;]${SCHEME})[^\s"'\x60\\])*`, "gi");

/** libpq's `host=a dbname=b`, PDO's `pgsql:host=a;dbname=b`, and .NET's `Server=a;Database=b`. */
function readKeywords(text: string): ConnectionString | undefined {
  const value = (keys: string): string | undefined =>
    new RegExp(String.raw`(?:^|[\s;:])(?:${keys})\s*=\s*'?([^\s;']*)`, "i").exec(text)?.[1];
  const host = value("host|hostaddr|server|data source");
  const isPairs = /^(\w+:)?[a-z][\w ]*=/i.test(text);
  if (!isPairs || !(value("dbname") ?? (host && value("database|initial catalog|user|username|user id"))))
    return undefined;
  const driver = /^(\w+):/.exec(text)?.[1];
  const isLibpq = !driver && !text.includes(";");
  const keys =
    isLibpq || driver
      ? { host: "host", port: "port", dbname: "database", user: "user", password: "password" }
      : { Server: "host", Port: "port", Database: "database", "User Id": "user", Password: "password" };
  const port = Number(value("port")) || undefined;
  return {
    text,
    store: isLibpq ? "postgres" : anyStoreNamedIn(driver ?? (/initial catalog|,1433/i.test(text) ? "mssql" : "")),
    locations: readLocations(host ?? "localhost").map((location) => ({ ...location, port: location.port ?? port })),
    rewrite(field) {
      const pairs = Object.entries(keys).map(([key, part]) => `${key}=${field(part)}`);
      return isLibpq ? `${pairs.join(" ")} sslmode=disable` : `${driver ? `${driver}:` : ""}${pairs.join(";")}`;
    },
  };
}

/** Go's `user:password@tcp(host:port)/database?options`, for MySQL. */
function readGoDsn(text: string): ConnectionString | undefined {
  const [, hosts, options = ""] = /(?:^|@)(?:tcp|unix)\(([^)]*)\)\/[^?]*(\?.*)?$/.exec(text) ?? [];
  if (hosts === undefined) return undefined;
  return {
    text,
    store: "mysql",
    locations: readLocations(hosts),
    rewrite: (field) =>
      `${field("user")}:${field("password")}@tcp(${field("host")}:${field("port")})/${field("database")}${options}`,
  };
}

/** The connection string that `value` is, or the stores' URLs that it holds, as JSON or a list of flags may. */
export function connectionStringsIn(value: string): ConnectionString[] {
  const urls = (ONE_URL.test(value) ? [value] : (value.match(URLS_WITHIN) ?? [])).map(readUrl);
  if (urls.length > 0) return urls.filter(({ store }) => store);
  const whole = readGoDsn(value) ?? readKeywords(value);
  return whole ? [whole] : [];
}
