import { faultsOver } from "../../faults/index.js";
import type { DependencyType } from "../dependency.js";
import { SERVER_KEYS } from "../network/keys.js";

declare module "../../model/config.js" {
  interface DependencyOptions {
    s3: ServerOptions;
  }
}

export const s3: DependencyType<"s3"> = {
  name: "s3",
  words: ["s3", "minio", "bucket", "storage"],
  fields: ["url", "host", "port", "bucket", "user", "password", "region"],
  faults: faultsOver(["relay", "http"], ["read-only"]),
  keys: SERVER_KEYS,
  provided: true,
  stateful: true,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
