import type { DependencyType } from "../dependency.js";

export const command: DependencyType = {
  name: "command",
  words: [],
  fields: ["path"],
  faults: ["down", "hang", "error", "slow", "stdout"],
  keys: ["run"],
  provided: false,
  stateful: false,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
