/** The exploring that the guard does of the base's drills. */
import { expect, it } from "vitest";
import { loadProject } from "../../src/project/load.js";
import { exploreAlone } from "../../src/run/explore.js";
import { Sandbox } from "../support/cli.js";

/** It swallows a failed charge. Each process that starts after that refuses the step before, so nothing confirms it. */
const SERVER = `
const fs = require("node:fs");
const isSpoilt = fs.existsSync("swallowed");
require("node:http").createServer(async (request, response) => {
  if (request.url === "/pay") {
    const charge = await fetch(process.env.PAYMENTS + "/charges", { method: "POST" }).catch(() => undefined);
    if (!charge?.ok) fs.writeFileSync("swallowed", "");
  }
  response.writeHead(isSpoilt ? 500 : 200).end();
}).listen(process.env.PORT);
`;

it("does not pass while a trial that looked wrong is unconfirmed", async () => {
  const config = {
    service: { start: "node server.cjs", env: { PAYMENTS: "${{ payments.url }}" } },
    dependencies: { payments: { type: "http", stub: [{ request: "POST /charges", json: {} }] } },
  };
  const steps = ["GET /cart", "POST /pay"].map((request) => ({ request, expect: { status: 200 } }));
  const { root } = new Sandbox().write({
    "server.cjs": SERVER,
    "firedrill.yaml": JSON.stringify(config),
    "pay.drill.yaml": JSON.stringify({ scenarios: [{ name: "pay", steps }] }),
  });
  expect(await exploreAlone(loadProject({ cwd: root }), {})).toMatchObject({
    exitCode: 4,
    findings: [],
    error: { message: expect.stringContaining("A trial of POST /pay looked wrong, and was not confirmed") },
  });
});
