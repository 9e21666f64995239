import { messageOf, StartError, UsageError } from "../../core/errors.js";
import type { DependencyConfig } from "../../model/config.js";
import type { DependencyType, Instance } from "../dependency.js";
import { parseAddress } from "../network/address.js";
import { provideNetwork } from "../network/provide.js";
import { generatePassword } from "../network/provided.js";
import type { NetworkType, Server } from "../network/server.js";
import { Bucket, S3Error } from "./bucket.js";
import { frontS3 } from "./front.js";
import { provideOwn } from "./own.js";

const SCHEMES = { http: 80 };

const EXAMPLE = "http://KEY:SECRET@127.0.0.1:9000/BUCKET";

/** What the `url` of a started server leaves out. Many made for tests take any login. */
function completed(server: Server): Server {
  const { user, password, path = "" } = server.parts;
  const login = user ? { user, password } : { user: "app", password: generatePassword() };
  return { ...server, parts: { ...server.parts, ...login, path: path.length > 1 ? path : "/app" } };
}

async function withBucket<T>(server: Server, use: (bucket: Bucket) => Promise<T>): Promise<T> {
  const bucket = new Bucket(server);
  return use(bucket).finally(() => bucket.close());
}

/** A refusal of the login will do, and is reported next. */
function isReady(server: Server): Promise<boolean> {
  return withBucket(completed(server), (bucket) => bucket.exists()).then(
    () => true,
    (error: unknown) => error instanceof S3Error && error.status < 500,
  );
}

async function frontStarted(server: Server, { name, at }: DependencyConfig): Promise<Instance> {
  try {
    await withBucket(server, async (bucket) => (await bucket.exists()) || bucket.create());
  } catch (error) {
    throw new StartError(`Dependency "${name}" could not be given its bucket: ${messageOf(error)}.`, {
      at,
      next: `Give its login in a \`url\` beside \`start\`, as in ${EXAMPLE}.`,
    });
  }
  return frontS3(server);
}

export const provide: DependencyType<"s3">["provide"] = async (config, context) => {
  const { name, url, start, at } = config;
  if (
    url !== undefined &&
    start === undefined &&
    !/^\/[^/]/.test(parseAddress(url, config, SCHEMES).parts.path ?? "")
  ) {
    throw new UsageError(`The url of dependency "${name}" names no bucket.`, { at, next: `Write it like ${EXAMPLE}.` });
  }
  const type: NetworkType = {
    label: "S3",
    schemes: SCHEMES,
    isReady,
    front: (server) => (server.runBy === "another" ? frontS3(server) : frontStarted(completed(server), config)),
  };
  return provideNetwork(config, context, type, () => provideOwn(config, context));
};
