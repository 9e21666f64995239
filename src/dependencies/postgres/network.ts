import type { DependencyConfig } from "../../model/config.js";
import type { Handler, Protocol, Wire } from "../../proxy/protocol.js";
import type { Reporter } from "../calls/reporter.js";
import type { Instance, ProvideContext } from "../dependency.js";
import { behindProxy, type NetworkType, type Server } from "../network/server.js";
import { isOlderThan, WAS_RUNNING } from "./age.js";
import { answersQueries, connect } from "./client.js";
import { tlsOptions, withoutTls } from "./encryption.js";
import { refuse } from "./faults/reject-new.js";
import { waitingForLocks } from "./locks.js";
import { Planner } from "./planner/planner.js";
import { Tap } from "./queries/tap.js";
import { LogConnection } from "./state/connection.js";
import { PostgresState } from "./state/state.js";
import { readSecrets } from "./stored-secrets.js";
import { PostgresHandler } from "./wire/handler.js";
import { TlsHandler } from "./wire/tls.js";

async function front(server: Server, config: DependencyConfig, { root, signal }: ProvideContext): Promise<Instance> {
  const tls = await tlsOptions(server, config, root);
  const planner = new Planner((login) => connect(server, { ssl: tls ?? false, ...login }), server.parts);
  const protocolFor = (reporter: Reporter): Protocol => {
    const plain = (wire: Wire): Handler => new PostgresHandler(wire, reporter);
    return { refuse, handler: (wire) => (tls ? new TlsHandler(wire, tls, plain) : plain(wire)) };
  };
  const parts = { ...server.parts, query: withoutTls(server.parts.query) };
  const instance = await behindProxy({ ...server, parts }, protocolFor);
  const log = new LogConnection((settings) => connect(server, { ssl: tls ?? false, ...settings }));
  const wasRunning = async (): Promise<boolean> =>
    server.launchedAt !== undefined && isOlderThan(server.launchedAt, log.ask);
  const state =
    server.runBy === "another" ? undefined : new PostgresState(config.name, log, instance.calls, wasRunning);
  const interrupt = (): void => log.close();
  signal.addEventListener("abort", interrupt);
  return {
    ...instance,
    state,
    schema: state && {
      describe: async () => (await import("./migration/describe.js")).describeSchema(log.ask),
      ...(!server.runBy && { noteRoles: async () => (await import("./migration/roles.js")).noteRoles(log.ask) }),
      watch: async () =>
        (await wasRunning())
          ? WAS_RUNNING
          : (await import("./migration/watch.js")).watchMigration(log.ask, instance.calls),
    },
    waitingForLocks: state && (() => waitingForLocks(log.ask)),
    queries: new Tap(config.name, planner, instance.calls),
    readSecrets: (isSecret) => readSecrets(isSecret, (limits) => connect(server, { ssl: tls ?? false, ...limits })),
    async close() {
      planner.close();
      signal.removeEventListener("abort", interrupt);
      if (server.runBy === "command") await state?.removeLog();
      log.close();
      await instance.close();
    },
  };
}

/** What is done with a server's address, whoever runs the server. */
export function postgresType(config: DependencyConfig, context: ProvideContext): NetworkType {
  return {
    label: "PostgreSQL",
    schemes: { postgresql: 5432, postgres: 5432 },
    isReady: answersQueries,
    front: (server) => front(server, config, context),
  };
}
