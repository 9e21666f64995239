import type { DependencyType } from "../dependency.js";

export const mongodb: DependencyType = {
  name: "mongodb",
  words: ["mongodb", "mongo", "mongoose", "database", "db"],
  fields: ["url", "host", "port", "user", "password", "database"],
  faults: ["down", "hang", "reject-new", "error", "slow"],
  keys: ["url", "remote", "start"],
  provided: true,
  stateful: true,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
