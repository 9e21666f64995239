import { faultsOver } from "../../faults/index.js";
import type { DependencyType } from "../dependency.js";
import { SERVER_KEYS } from "../network/keys.js";

declare module "../../model/config.js" {
  interface DependencyOptions {
    smtp: ServerOptions;
  }
}

export const smtp: DependencyType<"smtp"> = {
  name: "smtp",
  words: ["smtp", "mail", "email", "mailer"],
  fields: ["url", "host", "port", "user", "password"],
  faults: faultsOver(["relay"], ["error"]),
  keys: SERVER_KEYS,
  provided: true,
  stateful: false,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
