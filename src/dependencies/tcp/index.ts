import type { DependencyType } from "../dependency.js";

export const tcp: DependencyType = {
  name: "tcp",
  words: [],
  fields: ["url", "host", "port", "user", "password"],
  faults: ["down", "hang", "reject-new", "slow"],
  keys: ["url", "remote", "start"],
  provided: false,
  stateful: false,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
