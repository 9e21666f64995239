import type { DependencyConfig } from "../../model/config.js";
import type { ProvideContext } from "../dependency.js";
import { behindProxy, type NetworkType } from "../network/server.js";
import { answersQueries } from "./client.js";

/** What is done with a server's address, whoever runs the server. */
export function postgresType(_config: DependencyConfig, _context: ProvideContext): NetworkType {
  return {
    label: "PostgreSQL",
    schemes: { postgresql: 5432, postgres: 5432 },
    isReady: answersQueries,
    front: (server) => behindProxy(server),
  };
}
