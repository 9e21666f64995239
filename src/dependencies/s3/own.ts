/** One server for the run, since it takes seconds to start, and a bucket on it for each instance. */
import { randomInt } from "node:crypto";
import { messageOf, StartError } from "../../core/errors.js";
import type { DependencyConfig } from "../../model/config.js";
import type { Instance, ProvideContext, Provider } from "../dependency.js";
import { generatePassword } from "../network/provided.js";
import type { Server } from "../network/server.js";
import { Bucket } from "./bucket.js";
import { frontS3 } from "./front.js";
import { type Objects, readObjects } from "./objects.js";
import { startSeaweed } from "./seaweed.js";

export async function provideOwn(config: DependencyConfig, context: ProvideContext): Promise<Provider> {
  const { name, at } = config;
  const login = { user: "app", password: generatePassword() };
  const seaweed = await startSeaweed(login, config, context);
  const { host, port, child } = seaweed;
  let template: { bucket: Bucket; name: string; objects: Objects } | undefined;

  function fail(error: unknown): never {
    context.signal.throwIfAborted();
    throw new StartError(`Dependency "${name}" could not be set up: ${messageOf(error)}.`, {
      at,
      log: child.log.tail(),
    });
  }

  async function newBucket(): Promise<{ bucket: Bucket; server: Server }> {
    const parts = { scheme: "http", ...login, path: `/app-${randomInt(1e11, 1e12)}` };
    const bucket = new Bucket({ host, port, parts });
    await bucket.create();
    // One that is left goes with the server's folder.
    const close = (): Promise<void> =>
      bucket
        .destroy()
        .catch(() => {})
        .finally(() => bucket.close());
    return { bucket, server: { name, host, port, parts, close } };
  }

  /** The gateway listens before it can store anything, and no drill is to wait for that. */
  async function warmUp(): Promise<void> {
    await seaweed.configure();
    const { bucket, server } = await newBucket();
    for (const key of ["first", "second"]) await bucket.put(key, {}, Buffer.from(key));
    await server.close();
  }

  async function open(): Promise<Instance> {
    const { bucket, server } = await newBucket();
    const source = template;
    const copies = [...(source?.objects.values() ?? [])].map(({ key, size, headers }) =>
      // The server copies no folder.
      source && size > 0 ? bucket.copyFrom(source.bucket, key) : bucket.put(key, headers, Buffer.alloc(0)),
    );
    await Promise.all(copies);
    return frontS3(server, { template });
  }

  try {
    await warmUp().catch(fail);
  } catch (error) {
    await seaweed.close();
    throw error;
  }
  return {
    description: "S3 on SeaweedFS, a private instance",
    async seed(fill) {
      const { bucket, server } = await newBucket().catch(fail);
      const instance = await frontS3({ ...server, close: async () => {} }, {});
      await fill(instance).finally(() => instance.close());
      template = { bucket, name: bucket.name, objects: await readObjects(bucket, new Map()).catch(fail) };
    },
    open: () => open().catch(fail),
    async close() {
      template?.bucket.close();
      await seaweed.close();
    },
  };
}
