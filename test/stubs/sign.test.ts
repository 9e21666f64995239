/** Signed requests, which the service checks with the senders' own libraries. */
import { expect, test } from "vitest";
import { review } from "../../src/guard/review.js";
import { projectOf } from "../guard/support/project.js";
import { drillOf, readDrill, refusal } from "../project/support.js";
import { verdict } from "../support/cli.js";
import { billing } from "./support.js";

const SECRET = "whsec_bWFkZSB1cCBmb3IgZHJpbGxz";
const PASSED = { exitCode: 0, rules: [] };
const SCHEMES = ["stripe", "github", "standard", "svix", "hmac"];

function hook(scheme: string, rest: object, secret = "${{ env.HOOK_SECRET }}") {
  const options = scheme === "hmac" && { header: "X-Mac", algorithm: "sha512", encoding: "base64", prefix: "v=" };
  return { request: `POST /hooks/${scheme}`, sign: { scheme, secret, ...options }, ...rest };
}

test("each scheme passes its verifier with the right secret only, whatever the body's bytes", async () => {
  const json = { id: "evt_${{ uuid }}", object: "event", name: "Zoë ✓" };
  const project = billing(
    ...SCHEMES.flatMap((scheme) => [
      hook(scheme, { json, expect: { status: 200 } }),
      hook(scheme, { file: "event.json", expect: { status: 200 } }),
      hook(scheme, { json, expect: { status: 400 } }, "whsec_d3Jvbmc="),
    ]),
    hook("github", { body: "{ }", expect: { json: { id: "${{ uuid }}", type: "application/json" } } }),
    hook("standard", { json, headers: { "Webhook-Id": "msg_1" }, expect: { json: { id: "msg_1" } } }),
    hook("standard", { json, headers: { "webhook-timestamp": 1 }, expect: { status: 400 } }),
  ).write({ "event.json": '{\r\n  "object": "event", "name": "Zoë"\r\n}\n' });
  expect(verdict(await project.report(["record"]))).toEqual(PASSED);
  expect(verdict(await project.report(["verify"]))).toEqual(PASSED);
  expect(project.read("a.drill.yaml")).not.toContain(SECRET);
});

test("a secret that the service gives away is neither shown nor recorded", async () => {
  const project = billing(hook("stripe", { json: {} }));
  const { stdout, stderr } = await project.run(["record"], { CHANGES: "leak" });
  expect(stdout).toContain("secret-leak");
  expect(stdout + stderr + project.read("a.drill.yaml")).not.toContain(SECRET);

  const written = billing(hook("stripe", { json: {}, expect: { json: { debug: "none" } } }, SECRET));
  const report = await written.report(["verify"], { CHANGES: "leak" });
  expect(verdict(report)).toEqual({ exitCode: 1, rules: ["mismatch"] });
  expect(JSON.stringify(report)).not.toContain(SECRET);
});

test("the guard sees a signature that is dropped or changed, and shows no secret", async () => {
  const filesOf = (step: object) =>
    projectOf({
      "firedrill.yaml": "service: { start: x }",
      "a.drill.yaml": JSON.stringify({ scenarios: [{ name: "a", steps: [{ ...step, expect: { status: 400 } }] }] }),
    });
  const base = hook("stripe", {}, SECRET);
  const loosenings = async (step: object) => (await review(await filesOf(base), await filesOf(step))).loosenings;
  expect(await loosenings(base)).toEqual([]);
  for (const step of [{ request: base.request }, hook("stripe", {}, "another")]) {
    const found = JSON.stringify(await loosenings(step));
    expect(found).toContain("sign was");
    expect(found).not.toContain(SECRET);
  }
});

test.each([
  ["{ scheme: strip, secret: a }", 'Did you mean "stripe"?'],
  ["{ scheme: stripe }", '"secret"'],
  ["{ scheme: hmac, secret: a }", 'needs a "header"'],
  ["{ scheme: stripe, secret: a, prefix: b }", 'Only the scheme hmac takes "prefix"'],
  ['{ scheme: stripe, secret: "${{ nope }}" }', 'Unknown name "nope"'],
  ["{ scheme: stripe, secret: a }\n  headers: { Stripe-Signature: b }", 'and so does "headers"'],
])("refuses sign: %s", (sign, message) => {
  expect(refusal(() => readDrill(drillOf(`- request: POST /\n  sign: ${sign}`)))).toContain(message);
});
