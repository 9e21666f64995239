import type { DependencyType } from "../dependency.js";

export const postgres: DependencyType = {
  name: "postgres",
  words: ["postgres", "postgresql", "pg", "database", "db", "sql"],
  fields: ["url", "host", "port", "user", "password", "database"],
  faults: ["down", "hang", "reject-new", "read-only", "error", "slow"],
  keys: ["url", "remote", "start", "provider", "allowScans"],
  provided: true,
  stateful: true,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
