/**
 * The variables that lead to a mail server or a bucket. Their names are looser than a database's, so they count only
 * where the config has a dependency of that type.
 */
import { type Field, isSealed, readLocations, readUrl } from "./connection-strings.js";
import { type Part, upperSnakeCase } from "./store-names.js";
import type { StoreVariable, Variable } from "./store-variables.js";

type Endings = [Part | "locator", RegExp][];

const MAIL_NAME =
  /^((?:.*_)?(SMTP|E?MAIL|MAILER|MAILHOG|MAILPIT|MAILTRAP))(?:_+|(?<=SMTP))(?:(?:SERVER|HOST(?!_NAME)|RELAY|AUTH)_)?(.+)$/;
const MAIL_ENDINGS: Endings = [
  ["locator", /^(HOST(_?NAME)?|SERVER|RELAY|ADDR(ESS)?|ENDPOINT|URL)$/],
  ["port", /^PORT$/],
  ["user", /^(USER(_?NAME)?|LOGIN)$/],
  ["password", /^PASS(WORD|WD)?$/],
  ["tls", /^(SECURE|(USE_|ENABLE_|REQUIRE_)?(SSL|TLS|STARTTLS)|ENCRYPTION)$/],
];

const BUCKET_NAME =
  /^((?:.*_)?(S3|MINIO|R2|SPACES|OBJECT_?STOR(?:E|AGE))|AWS(?:_STORAGE)?|(?:.*_)?(?:STORAGE|BUCKET))_+(.+)$/;

/** After the name of a store, any words may come before these, as in `S3_UPLOAD_ENDPOINT`. */
const LOOSE_ENDING = /(?:^|_)(ENDPOINT|URL|HOST)$|^(BUCKET)_(?!ACL|POLICY|PREFIX|REGION|PATH|PUBLIC|STYLE)[A-Z]+$/;

/** What files are kept for. A rate limiter has buckets too. */
const NAMED_BUCKET = /^((UPLOAD|MEDIA|ASSET|FILE|ATTACHMENT|IMAGE|AVATAR|BACKUP|EXPORT|DOCUMENT)S?_)?BUCKET(_NAME)?$/;
const BUCKET_ENDINGS: Endings = [
  ["locator", /^(ENDPOINT(_UR[LI])?(_S3)?|URL|HOST(NAME)?)$/],
  ["port", /^PORT$/],
  ["bucket", /(^|_)BUCKET(_NAME)?$/],
  ["key", /^(ACCESS_?KEY(_ID)?|KEY(_ID)?)$/],
  ["password", /^(SECRET(_ACCESS)?_?KEY|SECRET)$/],
  ["tls", /^(SECURE|USE_SSL)$/],
];

/** An SDK prefers these to the key that it is given. Like a socket, they lead somewhere without a host. */
const OTHER_LOGINS = /^AWS_(SESSION_TOKEN|(DEFAULT_)?PROFILE)$/;

const SMTP_URL = /^(smtps?|submission)(\+\w+)?:\/\//i;

/** A host, with or without a port. What only a loader can read is taken to be what its name says. */
function asLocator(
  { name }: Variable,
  value: string,
  port: number,
): Pick<StoreVariable, "part" | "addresses"> | undefined {
  if (isSealed(value)) return { part: /URL|ENDPOINT/i.test(name) ? "url" : "host", addresses: [] };
  const [location] = readLocations(value);
  return (
    location && {
      part: location.port ? "address" : "host",
      addresses: [{ host: location.host, port: location.port ?? port }],
    }
  );
}

function asUrl(value: string, port: number): Pick<StoreVariable, "part" | "addresses"> {
  return {
    part: "url",
    addresses: readUrl(value).locations.map((one) => ({ host: one.host, port: one.port ?? port })),
  };
}

/** An endpoint that holds a login, and then mostly a bucket, keeps that form. */
function endpointIn(text: string): StoreVariable["spelling"] {
  const [, login, path] = /^https?:\/\/([^/]*@)?[^/]*(\/[^/?]+)?/.exec(text) ?? [];
  if (!login) return undefined;
  const rewrite = (field: Field): string =>
    `http://${field("user")}:${field("password")}@${field("host")}:${field("port")}${path ? `/${field("bucket")}` : ""}`;
  return { ...readUrl(text), text, rewrite };
}

/** `portOf` gives the value of `PREFIX_PORT`, as a number. */
type PortOf = (prefix: string) => number | undefined;

function asMail(variable: Variable, value: string, portOf: PortOf): Partial<StoreVariable> | undefined {
  if (SMTP_URL.test(value)) return asUrl(value, /^smtps/i.test(value) ? 465 : 25);
  const name = upperSnakeCase(variable.name);
  const [, prefix = "", word, ending = ""] = MAIL_NAME.exec(name) ?? [];
  const [part] = MAIL_ENDINGS.find(([, pattern]) => pattern.test(ending)) ?? [];
  if (part !== "locator") return part && { part, family: `${prefix}_*` };
  // In Rails, `MAILER_HOST` is the host that links lead to.
  const port = portOf(name.slice(0, -ending.length - 1));
  if (word === "MAILER" && !port && !/smtp/i.test(value)) return undefined;
  const locator = asLocator(variable, value, port ?? 25);
  return locator && { ...locator, family: `${prefix}_*` };
}

function asBucket(variable: Variable, value: string, portOf: PortOf): Partial<StoreVariable> | undefined {
  const name = upperSnakeCase(variable.name);
  if (OTHER_LOGINS.test(name)) return { part: "socket" };
  if (/^s3:\/\//.test(value) || NAMED_BUCKET.test(name)) return { part: "bucket" };
  const [, prefix = "", word, rest = ""] = BUCKET_NAME.exec(name) ?? [];
  const [, locator, bucket] = (word && LOOSE_ENDING.exec(rest)) || [];
  const ending = locator ?? bucket ?? rest;
  const [part] = BUCKET_ENDINGS.find(([, pattern]) => pattern.test(ending)) ?? [];
  // `STORAGE_KEY` and `AWS_URL` are as often something else, and other clouds have a storage too.
  const isVague =
    !word && (/^(KEY|SECRET|URL|HOST|PORT)$/.test(ending) || /AZURE|GOOGLE|GC[SP]|FIREBASE|SUPABASE/.test(prefix));
  if (!part || isVague) return undefined;
  if (part !== "locator") return { part };
  if (/^https?:\/\//.test(value))
    return { ...asUrl(value, value.startsWith("https") ? 443 : 80), spelling: endpointIn(value) };
  return asLocator(variable, value, portOf(prefix) ?? 9000);
}

/** `value` is the variable's with its references filled in, and `neighbours` are the values of its place by name. */
export function mailOrBucketIn(variable: Variable, value: string, neighbours: Map<string, string>): StoreVariable[] {
  const portOf: PortOf = (prefix) => {
    const port = Number([...neighbours].find(([name]) => upperSnakeCase(name) === `${prefix}_PORT`)?.[1]);
    return port > 0 && port < 65_536 ? port : undefined;
  };
  const mail = asMail(variable, value, portOf);
  const { part, ...rest } = mail ?? asBucket(variable, value, portOf) ?? {};
  if (!part || value === "") return [];
  return [{ variable, store: mail ? "smtp" : "s3", part, addresses: [], ...rest, needsDependency: true }];
}
