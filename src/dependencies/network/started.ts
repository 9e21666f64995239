import { setTimeout as sleep } from "node:timers/promises";
import { StartError } from "../../core/errors.js";
import type { DependencyConfig } from "../../model/config.js";
import type { Child } from "../../process/child.js";
import { type ListenOptions, startListening, usesContainers } from "../../process/listener.js";
import { describeDuration } from "../../util/duration.js";
import type { ProvideContext, Provider } from "../dependency.js";
import { parseAddress, type UrlParts } from "./address.js";
import { frontOrClose, type NetworkType, type Server } from "./server.js";

/** A container needs time to be stopped and removed by its engine. */
const CONTAINER_GRACE_MS = 10_000;

/** A server that the user's `start` command runs on `PORT`, once for each instance. */
export function provideStarted(
  command: string,
  config: DependencyConfig,
  context: ProvideContext,
  type: NetworkType,
): Provider {
  const { launch } = context;
  if (!launch) throw new Error(`there is no way to start ${config.name}`);
  const [scheme = ""] = Object.keys(type.schemes);
  const address = config.url === undefined ? undefined : parseAddress(config.url, config, type.schemes);
  const written: UrlParts = address?.parts ?? { scheme };
  const plain = type.plainSchemes?.[written.scheme];
  const parts = { ...written, scheme: plain ?? written.scheme };
  const delegated = usesContainers(command);
  return {
    description: `${type.label}, started by its command`,
    async open() {
      const launchedAt = performance.now();
      const { child, host, port } = await startListening((port) => launch(command, port), {
        ...listenOptions(config, context),
        delegated,
      });
      const close = (): Promise<void> => child.stop(delegated ? CONTAINER_GRACE_MS : undefined);
      const server: Server = {
        name: config.name,
        runBy: "command",
        launchedAt,
        host,
        port,
        parts,
        tlsName: plain && address?.host,
        close,
      };
      await waitUntilReady(server, child, config, context, type);
      return { ...(await frontOrClose(type, server)), process: child };
    },
    close: async () => {},
  };
}

/** What `startListening` needs to know of a dependency. */
export function listenOptions({ name, at }: DependencyConfig, { startTimeout, signal }: ProvideContext): ListenOptions {
  return { subject: `Dependency "${name}"`, at, timeoutMs: startTimeout, signal };
}

/** Returns once the type finds the server ready. Otherwise closes the server, and throws. */
export async function waitUntilReady(
  server: Server,
  child: Child,
  { name, at }: DependencyConfig,
  { startTimeout, signal }: ProvideContext,
  type: NetworkType,
): Promise<void> {
  const deadline = performance.now() + startTimeout;
  try {
    while (type.isReady && !(await type.isReady(server))) {
      if (child.exit || performance.now() > deadline) {
        const outcome =
          child.exit?.description ?? `did not answer as ${type.label} in ${describeDuration(startTimeout)}`;
        throw new StartError(`Dependency "${name}" listened, but ${outcome}.`, {
          at,
          next: "Read its last lines. If it is only slow, raise `startTimeout`.",
          log: child.log.tail(),
        });
      }
      await sleep(25, undefined, { signal });
    }
  } catch (error) {
    await server.close();
    throw error;
  }
}
