import type { Setting } from "../clues.js";
import { type KnownVariable, spelled } from "../variables.js";
import { type Evidence, field, type Outside, partsOf } from "./outside.js";

const NAME = "files";

const FAMILY = String.raw`((\w+_)?(S3|MINIO|R2|SPACES)(_\w+)?|(DJANGO_)?AWS(_STORAGE|_DEFAULT)?|(OBJECT_)?STORAGE)`;
const named = (ending: string): RegExp => new RegExp(`^${FAMILY}_(${ending})$`);

const PARTS = {
  // Readers are sent there, and the service makes no call to it.
  link: /PUBLIC|CDN|ACCELERATE|CUSTOM_DOMAIN|^AWS_URL$/,
  url: named("ENDPOINT(_URL(_S3)?)?|URL"),
  host: named("HOST(NAME)?"),
  port: named("PORT"),
  bucket: new RegExp(`${named("BUCKET(_NAME)?").source}|^(\\w+_)?BUCKET(_NAME)?$`),
  region: named("REGION(_NAME)?"),
  password: new RegExp(`${named("SECRET(_ACCESS)?(_KEY)?").source}|^SECRET_ACCESS_KEY$`),
  user: new RegExp(`${named("ACCESS_KEY(_ID)?|KEY(_ID)?").source}|^ACCESS_KEY_ID$`),
  pathStyle: named("(FORCE_|USE_)?PATH_STYLE(_ENDPOINT)?"),
  tls: named("SECURE|(USE_)?(SSL|TLS)"),
};

/** What AWS's own SDKs read unasked. */
const SDK_VARIABLES = {
  url: "AWS_ENDPOINT_URL_S3",
  user: "AWS_ACCESS_KEY_ID",
  password: "AWS_SECRET_ACCESS_KEY",
  region: "AWS_REGION",
};

const LIBRARY = /client-s3|^aws-sdk(-s3)?$|^(aio)?boto3$|minio|service\/s3|flysystem-aws-s3|^django-storages$/;
const SWITCH = /^(FILES?(YSTEM)?|STORAGE|UPLOADS?|MEDIA)_(DISK|DRIVER|STORAGE|BACKEND|PROVIDER|TYPE)$/;

function switchesOff({ name, example = "" }: KnownVariable): boolean {
  if (/^(USE_S3|S3_ENABLED)$/.test(name)) return /^(false|0)$/i.test(example);
  return SWITCH.test(name) && /^(local|disk|file(system)?|fs|public)$/i.test(example);
}

/** MinIO's clients take a host where AWS's take a URL. */
function endpointFor({ scheme }: KnownVariable, hasPort: boolean, isMinio: boolean): string {
  if (scheme || !(hasPort || isMinio)) return field(NAME, "url");
  return hasPort ? field(NAME, "host") : `${field(NAME, "host")}:${field(NAME, "port")}`;
}

export function findFiles({ variables, clues }: Evidence): Outside[] {
  const parts = partsOf(PARTS, variables);
  const has = (wanted: string): boolean => parts.some(({ part }) => part === wanted);
  const libraries = clues.packages.filter((name) => LIBRARY.test(name));
  const places = parts.filter(({ part }) => part === "bucket" || part === "url");
  const sign = places.find(
    ({ name, part }) => /S3|MINIO|AWS_\w*BUCKET/.test(name) || (part === "bucket" && libraries.length > 0),
  );
  if (!sign) return [];

  const isMinio = libraries.some((name) => name.includes("minio"));
  const env = parts.flatMap((variable): Setting[] => {
    const { name, part, from: note } = variable;
    if (part === "link") return [];
    if (part === "pathStyle" || part === "tls") return [{ name, value: spelled(part === "pathStyle", variable), note }];
    const isEndpoint = part === "url" || (part === "host" && !!variable.scheme);
    return [{ name, value: isEndpoint ? endpointFor(variable, has("port"), isMinio) : field(NAME, part), note }];
  });
  const implied = Object.entries(SDK_VARIABLES)
    .filter(([part]) => !has(part) && !isMinio)
    .map(([part, name]) => ({ name, value: field(NAME, part), note: "AWS's SDKs read this" }));
  const files: Outside = { name: NAME, type: "s3", from: sign.from, env: [...env, ...implied] };

  // What a developer's own `.env` says is not known, and may be a real bucket.
  const off = variables.find((variable) => !variable.isLocal && switchesOff(variable));
  if (off) return [{ ...files, isLeftOut: true, doubt: `the example sets ${off.name} to ${off.example}` }];
  if (!has("url") && !has("host"))
    return [{ ...files, doubt: `the code reads no endpoint, so it takes an SDK that heeds ${SDK_VARIABLES.url}` }];
  return [has("bucket") ? files : { ...files, doubt: "the code reads no bucket's name from a variable" }];
}
