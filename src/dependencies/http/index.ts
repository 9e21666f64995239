import type { DependencyType } from "../dependency.js";

export const http: DependencyType = {
  name: "http",
  words: [],
  fields: ["url", "host", "port", "user", "password"],
  faults: ["down", "hang", "reject-new", "error", "slow", "status"],
  keys: ["url", "remote", "start", "stub"],
  provided: false,
  stateful: false,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
