import { copyFileSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { StartError } from "../../../core/errors.js";
import type { DependencyConfig } from "../../../model/config.js";
import { Child, type Command, runToEnd } from "../../../process/child.js";
import { startListening } from "../../../process/listener.js";
import { makeTempFolder, removeTempFolder } from "../../../process/temp.js";
import { assetPath } from "../../../util/asset.js";
import type { Instance, ProvideContext, Provider } from "../../dependency.js";
import { generatePassword } from "../../network/provided.js";
import { frontOrClose } from "../../network/server.js";
import { listenOptions } from "../../network/started.js";
import { fillCluster } from "../cache.js";
import { loginTo } from "../login.js";
import { postgresType } from "../network.js";

/** Each instance is a process of some hundreds of megabytes. */
const CAPACITY = 2;

/** For a clean shutdown, after which the data folder can be copied. */
const SEED_GRACE_MS = 30_000;

/** On this much WebAssembly, checking it all up front and optimising it cost more than a short run wins back. */
const NODE_FLAGS = ["--liftoff-only", "--wasm-lazy-validation"];

function pgliteBuild(): string {
  const entry = createRequire(import.meta.url).resolve("@electric-sql/pglite");
  const sizes = ["pglite.wasm", "pglite.data"].map((name) => statSync(join(dirname(entry), name)).size);
  return `PGlite ${sizes.join(" ")}`;
}

/** Node's own `cp` takes several times as long over a thousand small files. */
function copyFolder(from: string, to: string): void {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) {
      mkdirSync(copy, { mode: 0o700 });
      copyFolder(source, copy);
    } else copyFileSync(source, copy);
  }
}

function program(): Command {
  return [process.execPath, ...NODE_FLAGS, assetPath("dependencies/postgres/embedded/server.main.js")];
}

/** PGlite, in a process and on a data folder of its own for each instance. */
export async function provideEmbedded(config: DependencyConfig, context: ProvideContext): Promise<Provider> {
  const type = postgresType(config, context);
  const password = generatePassword();
  const template = makeTempFolder();

  const initialise = async (): Promise<void> => {
    const options = { cwd: template, env: {}, timeoutMs: context.startTimeout, signal: context.signal };
    const { code, description, log } = await runToEnd(program(), options);
    if (code === 0) return;
    throw new StartError(`Dependency "${config.name}" could not be set up: PGlite ${description}.`, {
      at: config.at,
      next: "Read its last lines. With a PostgreSQL server installed, firedrill uses that instead.",
      log,
    });
  };
  const serve = async (folder: string, stop: (child: Child) => Promise<void>): Promise<Instance> => {
    const { child, host, port } = await startListening(
      (port) => new Child(program(), { cwd: folder, env: { PORT: String(port), PASSWORD: password } }),
      listenOptions(config, context),
    );
    const instance = await frontOrClose(type, {
      name: config.name,
      host,
      port,
      parts: loginTo("postgres", password),
      close: () => stop(child),
    });
    return { ...instance, waitingForLocks: undefined, isSerial: true };
  };

  try {
    await fillCluster(template, { build: pgliteBuild(), initialise }, context.env);
  } catch (error) {
    await removeTempFolder(template);
    throw error;
  }
  return {
    description: "PGlite, an embedded PostgreSQL",
    capacity: CAPACITY,
    async seed(fill) {
      const instance = await serve(template, (child) => child.stop(SEED_GRACE_MS));
      await fill(instance).finally(() => instance.close());
    },
    async open() {
      const folder = makeTempFolder();
      copyFolder(template, folder);
      return serve(folder, async (child) => {
        await child.stop(0);
        await removeTempFolder(folder);
      });
    },
    close: () => removeTempFolder(template),
  };
}
