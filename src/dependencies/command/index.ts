import { faultsOver } from "../../faults/index.js";
import { identifying } from "../../policy/common.js";
import { key } from "../../schema/key.js";
import { readTemplate } from "../../schema/names.js";
import { words } from "../../schema/values.js";
import { shellQuote } from "../../util/text.js";
import type { DependencyType } from "../dependency.js";

declare module "../../model/config.js" {
  interface DependencyOptions {
    command: { run?: string };
  }
}

export const command: DependencyType<"command"> = {
  name: "command",
  words: [],
  fields: ["path"],
  faults: faultsOver(["program"]),
  keys: {
    run: key({
      schema: words.optional().describe("For `command`: the real program, as a name on `PATH` or a path."),
      read: readTemplate,
      policy: identifying(),
    }),
  },
  provided: false,
  stateful: false,
  script: ({ run }) => (run?.includes("/") ? shellQuote(run) : undefined),
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
