import { Sandbox } from "../support/cli.js";

/** A copy of the billing service, with one scenario of these steps. */
export function billing(...steps: object[]) {
  const sandbox = new Sandbox({ "a.drill.yaml": JSON.stringify({ scenarios: [{ name: "billing", steps }] }, null, 1) });
  return sandbox.copy(import.meta.dirname, "billing").link("stripe", "@octokit", "standardwebhooks");
}
