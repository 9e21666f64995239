import type { Config } from "../../../src/model/config.js";
import type { GuardContext } from "../../../src/policy/policy.js";
import { parseConfig } from "../../../src/project/config.js";
import { SHOP } from "../support.js";

export const CONTEXT: GuardContext = {
  read: () => undefined,
  requestTimeout: 10_000,
  baseDependencies: SHOP.dependencies,
};

export function configWith({ service = {}, ...more }: Record<string, object> = {}): Config {
  const text = JSON.stringify({ version: 1, service: { start: "serve", ...service }, ...more });
  return parseConfig(Buffer.from(text), "firedrill.yaml");
}
