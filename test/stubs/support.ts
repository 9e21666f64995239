import { cpSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/cli.js";

/** A copy of the billing service, with one scenario of these steps. */
export function billing(...steps: object[]) {
  const sandbox = new Sandbox({ "a.drill.yaml": JSON.stringify({ scenarios: [{ name: "billing", steps }] }, null, 1) });
  cpSync(join(import.meta.dirname, "billing"), sandbox.root, { recursive: true });
  return sandbox.link("stripe", "@octokit", "standardwebhooks");
}
