import type { DependencyType } from "../dependency.js";

export const mysql: DependencyType = {
  name: "mysql",
  words: ["mysql", "mariadb", "database", "db", "sql"],
  fields: ["url", "host", "port", "user", "password", "database"],
  faults: ["down", "hang", "reject-new", "read-only", "error", "slow"],
  keys: ["url", "remote", "start"],
  provided: true,
  stateful: true,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
