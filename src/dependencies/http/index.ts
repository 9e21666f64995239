import { faultsOver } from "../../faults/index.js";
import type { DependencyType } from "../dependency.js";
import { SERVER_KEYS } from "../network/keys.js";
import { STUB_KEY } from "./stub/key.js";
import type { StubRoute } from "./stub/route.js";

declare module "../../model/config.js" {
  interface DependencyOptions {
    http: ServerOptions & { stub?: StubRoute[] };
  }
}

export const http: DependencyType<"http"> = {
  name: "http",
  words: [],
  fields: ["url", "host", "port", "user", "password"],
  faults: faultsOver(["relay", "http"]),
  keys: { ...SERVER_KEYS, stub: STUB_KEY },
  provided: false,
  stateful: false,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
