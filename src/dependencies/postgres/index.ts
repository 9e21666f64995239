import * as z from "zod";
import { faultsOver } from "../../faults/index.js";
import { excuses, keepBranch } from "../../policy/common.js";
import { key } from "../../schema/key.js";
import { oneOrMore, words } from "../../schema/values.js";
import type { DependencyType } from "../dependency.js";
import { checkIsProvided, SERVER_KEYS } from "../network/keys.js";

declare module "../../model/config.js" {
  interface DependencyOptions {
    postgres: ServerOptions & { provider?: "local" | "embedded"; allowScans?: string[] };
  }
}

export const postgres: DependencyType<"postgres"> = {
  name: "postgres",
  words: ["postgres", "postgresql", "pg", "database", "db", "sql"],
  fields: ["url", "host", "port", "user", "password", "database"],
  faults: faultsOver(["relay"], ["read-only", "error"]),
  keys: {
    ...SERVER_KEYS,
    provider: key({
      schema: z
        .enum(["local", "embedded"])
        .optional()
        .describe("For `postgres`: `local` forces the installed server, and `embedded` forces PGlite."),
      read(provider, place, siblings) {
        checkIsProvided(place, siblings);
        return provider;
      },
      policy: {
        compare(was, now) {
          const isLessReal = now !== was && now !== "local" && was !== "embedded";
          return isLessReal ? [{ what: "it may now be PGlite in place of a server", was, now }] : [];
        },
        tighten: keepBranch,
      },
    }),
    allowScans: key({
      schema: oneOrMore(words).optional().describe("For `postgres`: tables that queries may read without an index."),
      policy: excuses((table) => `queries may now scan ${table}`),
    }),
  },
  provided: true,
  stateful: true,
  provide: async (config, context) => (await import("./provide.js")).provide(config, context),
};
