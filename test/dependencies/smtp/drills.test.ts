import { createServer } from "node:net";
import { beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { cellsOf, explore, found } from "../../explore/support.js";
import { Sandbox, verdict } from "../../support/cli.js";
import { listen } from "../support.js";
import { LIST_SERVER } from "./support.js";

const DRILL = "signup.drill.yaml";

function signup() {
  return new Sandbox().copy(import.meta.dirname, "signup").link("nodemailer");
}

describe("a recorded sign-up", () => {
  const project = signup();
  const recorded = () => signup().write({ [DRILL]: project.read(DRILL) });
  beforeAll(async () => expect(verdict(await project.report(["record"]))).toEqual({ exitCode: 0, rules: [] }));

  it("pins sender, recipient and subject, and follows the link and the code", async () => {
    expect(parse(project.read(DRILL)).scenarios[0].steps[0].recorded.effects).toEqual({
      outbox: [{ from: "shop@example.com", to: "ada@example.com", subject: "Welcome, Ada" }],
    });
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 0, rules: [] });
  });

  it.each([
    ["bcc", "spy@example.com"],
    ["subject", "Hello"],
  ])("fails on a new %s", async (CHANGES, shown) => {
    const report = await project.report(["verify"], { CHANGES });
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["effects-changed"] });
    expect(JSON.stringify(report.findings)).toContain(shown);
  });

  it("passes the audit with nodemailer's own check", async () => {
    expect(verdict(await project.report(["audit"]))).toEqual({ exitCode: 0, rules: [] });
  });

  it("ignores mail by its subject", async () => {
    const ignoring = recorded().edit("firedrill.yaml", "type: smtp", 'type: smtp, ignoreEffects: ["Welcome, *"]');
    expect(verdict(await ignoring.report(["verify"], { CHANGES: "bcc" }))).toEqual({ exitCode: 0, rules: [] });
  });

  it("fails each way of sending, and finds nothing in an honest service", async () => {
    const report = await explore(project);
    expect(found(report)).toEqual([]);
    expect(cellsOf(report).map(({ call, way }) => `${call} ${way}`)).toEqual(
      ["error", "cut", "lost", "hang"].map((way) => `MAIL ${way}`),
    );
  });

  it.each([
    ["retry", "duplicate-effect (warning) POST /signup [outbox.messages]"],
    ["swallow", "lost-write POST /signup [outbox.messages]"],
  ])("explores a service that would %s a failed mail", async (change, finding) => {
    expect(found(await explore(project, change))).toEqual([finding]);
  });
});

it("holds a mail's text to what is expected", async () => {
  const expecting = (text: string) => signup().edit(DRILL, "status: 200", `effects: { outbox: [{ text: "${text}" }] }`);
  expect(verdict(await expecting("Shop Go Code: ${{ vars.code }}").report(["verify"])).exitCode).toBe(0);
  expect(verdict(await expecting("Bye").report(["verify"]))).toEqual({ exitCode: 1, rules: ["mismatch"] });
});

it("follows a link that was mailed before a restart, on the service's new port", async () => {
  const sandbox = signup().edit(
    DRILL,
    /- request: GET \$\{\{ vars.link.*/s,
    "- restart: true\n      - { request: 'GET ${{ vars.link }}', expect: { status: 403 } }\n",
  );
  expect(await sandbox.report(["verify"])).toMatchObject({ error: null, exitCode: 0 });
});

it("sends nothing to a link that leads to another server", async () => {
  let connections = 0;
  const port = await listen(createServer(() => connections++));
  const { error } = await signup().report(["verify"], { ORIGIN: `http://127.0.0.1:${port}` });
  expect(error).toMatchObject({ message: expect.stringContaining("is not a path of the service"), line: 9 });
  expect(connections).toBe(0);
});

it("does not take mail that it cannot read for none", async () => {
  const project = signup()
    .edit("firedrill.yaml", "type: smtp", `type: smtp, start: ${JSON.stringify(LIST_SERVER.start)}`)
    .write({
      [DRILL]: "scenarios: [{ name: a, steps: [{ request: POST /signup, expect: { effects: { outbox: [] } } }] }]",
    });
  expect(verdict(await project.report(["verify"], { CHANGES: "tls" }))).toMatchObject({
    exitCode: 4,
    error: expect.stringContaining("speaks TLS"),
  });
});

it("refuses a pattern that is no regular expression", async () => {
  const { error } = await signup().edit(DRILL, "{6})", "{6}").report(["verify"]);
  expect(error).toMatchObject({ message: expect.stringContaining("must be a regular expression"), file: DRILL });
});
