/** Stubs as Stripe's own SDK meets them, through the CLI. */
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { cellsOf, found } from "../explore/support.js";
import { verdict } from "../support/cli.js";
import { billing } from "./support.js";

const PASSED = { exitCode: 0, rules: [] };

test("fills in names and echoes, repeats an answer for its key, and keeps a turn for each path", async () => {
  const json = {
    amount: 1500,
    confirmed: true,
    description: null,
    metadata: { order: "7" },
    payment_method_types: ["card"],
    self: "${{ stripe.url }}/v1/payment_intents/${{ vars.id }}",
    return_url: "http://127.0.0.1:${{ port }}/paid",
  };
  const status = (id: string, status: string) => ({ request: `GET /status/${id}`, expect: { json: { id, status } } });
  const project = billing(
    { request: "POST /pay/7", capture: { id: "$.id" }, expect: { json } },
    { request: "POST /pay/7", expect: { json: { id: "${{ vars.id }}" } } },
    { request: "POST /pay/8", capture: { other: "$.id" }, expect: { json: { id: "pi_${{ any.uuid }}" } } },
    { run: "test ${{ vars.id }} != ${{ vars.other }}" },
    ...["processing", "succeeded", "succeeded"].map((it) => status("${{ vars.id }}", it)),
    status("${{ vars.other }}", "processing"),
    // The SDK retries the 503 under the same key.
    { request: "POST /refund/pi_1", expect: { json: { status: "succeeded" } } },
    { request: "POST /refund/pi_1", expect: { status: 502, json: { error: "StripeCardError" } } },
  );
  expect(verdict(await project.report(["record"]))).toEqual(PASSED);
  const report = await project.report(["verify"]);
  expect([verdict(report), report.notes]).toEqual([PASSED, []]);
});

test("explore starts each trial from the same turn of a sequence", async () => {
  const project = billing({ request: "POST /refund/${{ uuid }}", expect: { status: 200 } })
    .edit("firedrill.yaml", /status: 503.*/, "json: {} }")
    .edit(
      "server.js",
      "} catch (error) {",
      '} catch (error) { (await import("node:fs")).appendFileSync("errors", error.type);',
    )
    .edit("server.js", "maxNetworkRetries: 1", "maxNetworkRetries: 0, timeout: 300")
    .edit("server.js", "payment_intent: id }", "payment_intent: id }, { idempotencyKey: id }");
  const report = await project.report(["explore"]);
  expect([report.exitCode, found(report)]).toEqual([0, []]);
  expect(cellsOf(report).map(({ verdict }) => verdict)).toEqual(["passed", "passed", "passed", "passed"]);
  expect(project.read("errors")).toContain("StripeConnectionError");
  // That is the third answer. A race makes two calls, so only a trial that began where another left off gets it.
  expect(project.read("errors")).not.toContain("StripeCardError");
});

test("a call that no route answers is a note, and part of the failure after it, with a route that works", async () => {
  const shrugged = { request: "POST /track/cus_NffrFeUfNV2Hib", expect: { status: 200 } };
  const passing = await billing(shrugged).report(["verify", "--strict"]);
  expect(verdict(passing)).toEqual(PASSED);
  expect(passing.notes).toMatchObject([
    { file: "firedrill.yaml", message: expect.stringContaining("answers DELETE /v1/customers/*, so") },
  ]);

  const project = billing({ request: "POST /cancel/pi_3Mt", expect: { status: 200 } });
  const { findings } = await project.report(["verify"]);
  const [paste] = /- \{ request: .*/.exec(findings[0].detail?.join("\n") ?? "") ?? [];
  expect(paste).toBe('- { request: "POST /v1/payment_intents/*/cancel", status: 200, json: {} }');
  expect((await project.run(["verify"])).stdout).toContain(paste);
  const mended = await project.edit("firedrill.yaml", "    stub:\n", `    stub:\n      ${paste}\n`).report(["verify"]);
  expect([verdict(mended), mended.notes]).toEqual([PASSED, []]);
});

test("a dependency's start gets an empty tmp of its own, which goes with it", async () => {
  const project = billing(
    { request: "GET /status/x", capture: { tmp: "$.tmp" }, expect: { json: { files: [] } } },
    {
      run: "test ${{ vars.tmp }} != ${{ tmp }} && echo ${{ vars.tmp }} > where",
    },
  )
    .edit("firedrill.yaml", / {4}stub:[\s\S]*/, "    start: node fake.cjs ${{ tmp }}\n")
    .write({
      "fake.cjs": `const tmp = process.argv[2], files = require("fs").readdirSync(tmp);
require("fs").writeFileSync(tmp + "/data", "");
require("http").createServer((_, response) => response.end(JSON.stringify({ tmp, files }))).listen(process.env.PORT, "127.0.0.1");`,
    });
  expect(verdict(await project.report(["verify"]))).toEqual(PASSED);
  expect(existsSync(project.read("where").trim())).toBe(false);
});
