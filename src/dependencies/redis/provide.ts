import type { DependencyConfig } from "../../model/config.js";
import { Child } from "../../process/child.js";
import type { DependencyType, Instance, ProvideContext, Provider } from "../dependency.js";
import { saysReady } from "../network/conversation.js";
import { provideNetwork } from "../network/provide.js";
import { provideStore, requireProgram, runProgram, versionIn } from "../network/provided.js";
import { behindProxy, type NetworkType, type Server } from "../network/server.js";
import { type CommandTable, readCommandTable } from "./commands.js";
import { redisProtocol } from "./protocol.js";
import { isNew } from "./state/age.js";
import { RedisState } from "./state/state.js";

const INSTALL = "`apt install redis-server`, `brew install redis`, or conda-forge's valkey-server";

async function front(server: Server, config: DependencyConfig): Promise<Instance> {
  let table: CommandTable | string = "its commands have not been read";
  const instance = await behindProxy({ ...server, defaultDatabase: "0" }, (reporter) =>
    redisProtocol(reporter, () => table),
  );
  /** Reading the table takes a while, and a later change must not be overtaken. */
  let latestChange = 0;
  const state = (await isNew(server)) ? new RedisState(server, instance.calls, config) : undefined;
  return {
    ...instance,
    wasRunning: !state,
    state,
    close() {
      state?.close();
      return instance.close();
    },
    async setFault(fault) {
      const change = ++latestChange;
      if (fault?.kind === "read-only" && typeof table === "string") table = await readCommandTable(server);
      if (change === latestChange) await instance.setFault(fault);
    },
  };
}

/** Any reply but "loading" will do, such as a request for the password. */
function isReady(server: Server): Promise<boolean> {
  return saysReady(server, async ({ send, read }) => {
    send("PING\r\n");
    return String(await read(5)) !== "-LOAD";
  });
}

function typeFor(config: DependencyConfig): NetworkType {
  return {
    label: "Redis",
    schemes: { redis: 6379, rediss: 6379, valkey: 6379, valkeys: 6379 },
    plainSchemes: { rediss: "redis", valkeys: "valkey" },
    isReady,
    front: (server) => front(server, config),
  };
}

/** It has no password, so that a service can be given its host and port alone. */
async function provideOwn(config: DependencyConfig, context: ProvideContext): Promise<Provider> {
  const program = requireProgram(["redis-server", "valkey-server"], INSTALL, config, context);
  const about = await runProgram([program, "--version"], context.root, config, context);
  return provideStore(
    {
      product: `${/valkey/i.test(about) ? "Valkey" : "Redis"} ${versionIn(about)}`,
      parts: { scheme: "redis" },
      launch({ folder, port, keep }) {
        // With any save point set, the server saves when it is stopped.
        const save = keep ? ["86400", "1"] : [""];
        const options = ["--bind", "127.0.0.1", "--port", String(port), "--save", ...save];
        return new Child([program, ...options], { cwd: folder, env: { ...context.env, LC_ALL: "C" } });
      },
      typeFor: () => typeFor(config),
    },
    config,
    context,
  );
}

export const provide: DependencyType<"redis">["provide"] = (config, context) =>
  provideNetwork(config, context, typeFor(config), () => provideOwn(config, context));
