import type { Client, ClientConfig } from "pg";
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
import { OwnConnection } from "./own-connection.js";
import { Planner } from "./planner/planner.js";
import { Tap } from "./queries/tap.js";
import { PostgresState } from "./state/state.js";
import { readSecrets } from "./stored-secrets.js";
import { PostgresHandler } from "./wire/handler.js";
import { TlsHandler } from "./wire/tls.js";

async function front(server: Server, config: DependencyConfig, { root, signal }: ProvideContext): Promise<Instance> {
  const tls = await tlsOptions(server, config, root);
  const connectWith = (settings: ClientConfig): Promise<Client> => connect(server, { ssl: tls ?? false, ...settings });
  const planner = new Planner(connectWith, server.parts);
  const protocolFor = (reporter: Reporter): Protocol => {
    const plain = (wire: Wire): Handler => new PostgresHandler(wire, reporter);
    return { refuse, handler: (wire) => (tls ? new TlsHandler(wire, tls, plain) : plain(wire)) };
  };
  const parts = { ...server.parts, query: withoutTls(server.parts.query) };
  const instance = await behindProxy({ ...server, parts }, protocolFor);
  const own = new OwnConnection(connectWith);
  const wasRunning = async (): Promise<boolean> =>
    server.launchedAt !== undefined && isOlderThan(server.launchedAt, own.ask);
  const state =
    server.runBy === "another" ? undefined : new PostgresState(config.name, own, instance.calls, wasRunning);
  const interrupt = (): void => own.close();
  signal.addEventListener("abort", interrupt);
  return {
    ...instance,
    state,
    schema: state && {
      describe: async () => (await import("./migration/describe.js")).describeSchema(own.ask),
      ...(!server.runBy && { noteRoles: async () => (await import("./migration/roles.js")).noteRoles(own.ask) }),
      watch: async () =>
        (await wasRunning())
          ? WAS_RUNNING
          : (await import("./migration/watch.js")).watchMigration(own.ask, instance.calls),
    },
    waitingForLocks: state && (() => waitingForLocks(own.ask)),
    queries: new Tap(config.name, planner, instance.calls),
    readSecrets: (isSecret) => readSecrets(isSecret, connectWith),
    async close() {
      planner.close();
      signal.removeEventListener("abort", interrupt);
      if (server.runBy === "command") await state?.removeLog();
      own.close();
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
