/** A second user in the owner's place. */
import { describe, expect, it } from "vitest";
import { explore, found, notes, notesWith, othersOf } from "./support.js";

function withCookies() {
  const sandbox = notes();
  const drill = sandbox.read("notes.drill.yaml").replace(/authorization: "[^"]*"/g, 'x-csrf: "${{ vars.csrf }}"');
  return sandbox
    .write({ "notes.drill.yaml": drill })
    .edit("firedrill.yaml", "other: $.token", 'other: "cookie:sid"')
    .edit("firedrill.yaml", "token: $.token", "csrf: $.csrf")
    .edit("firedrill.yaml", 'authorization: "Bearer ', 'cookie: "sid=');
}

describe.concurrent("a stranger", () => {
  it.for([
    ["read", "owner-unchecked GET /notes/* [the owner's answer]"],
    ["cache", "owner-unchecked GET /notes/* [the owner's answer]"],
    ["cost", "owner-unchecked GET /costs/* [the owner's answer]"],
    ["remark", "owner-unchecked POST /remarks [db.remarks]"],
    ["check-late", "owner-unchecked PUT /notes/* [db.notes]"],
    ["delete", "owner-unchecked DELETE /notes/* [db.notes]"],
    ["list", "owner-unchecked GET /notes [the owner's answer]"],
  ])("gets past %s", async ([change, finding], { expect }) => {
    const report = await explore(notes(), change);
    expect([found(report), report.exitCode]).toEqual([[finding], 1]);
  });

  it("is told too much by a refusal", async () => {
    const { findings } = await explore(notes(), "telling-error");
    expect(findings.find(({ route }) => route === "GET /notes/*")).toMatchObject({
      message: "A stranger who sends GET /notes/* gets 403 with the owner's data.",
      detail: ['The stranger: GET /notes/1 → 403 {"error":"refused","title":"Salary plans"}'],
    });
  });

  it.for([
    ["a bearer token", notes, ""],
    ["a cookie", withCookies, "cookie"],
  ] as const)("with %s is kept out by a careful service, which logs that", async ([, sandbox, change], { expect }) => {
    const report = await explore(sandbox(), change, "--strict");
    expect([found(report), report.exitCode, report.notes]).toEqual([[], 0, []]);
    expect(othersOf(report, "stranger").map(({ route, verdict, text }) => `${route} ${verdict} ${text}`)).toEqual([
      "GET /notes/* passed 403",
      "GET /costs/* passed 403",
      "POST /remarks passed 403",
      "GET /notes passed 200",
      "PUT /notes/* passed 403",
      "DELETE /notes/* passed 204",
    ]);
  });

  it("with a cookie gets past a check that was dropped", async () => {
    expect(found(await explore(withCookies(), "cookie,delete"))).toEqual([
      "owner-unchecked DELETE /notes/* [db.notes]",
    ]);
  });

  it("may see what is accepted as shared, and no more", async () => {
    const sandbox = notes();
    sandbox.write({ "report.json": JSON.stringify(await explore(sandbox, "read,list")) });
    expect((await sandbox.run(["accept", "report.json", "--reason", "notes are shared"])).code).toBe(0);
    expect((await explore(sandbox, "read,list", "--strict")).exitCode).toBe(0);
    expect(found(await explore(sandbox, "read,list,delete"))).toEqual(["owner-unchecked DELETE /notes/* [db.notes]"]);
  });

  it("may do what the drill shows a newcomer doing, but not what only the owner did", async () => {
    const as = (user: string) => ({ authorization: `Bearer \${{ vars.${user} }}` });
    const steps = [
      { request: "POST /users", json: { user: "grace" }, capture: { grace: "$.token" } },
      { request: "POST /notes", headers: as("token"), json: { title: "Open letter" }, capture: { note: "$.id" } },
      { request: "POST /remarks", headers: as("grace"), json: { note: "${{ vars.note }}", text: "Well said" } },
      { request: "DELETE /notes/${{ vars.note }}", headers: as("token") },
    ];
    const sandbox = notes().write({ "notes.drill.yaml": JSON.stringify({ scenarios: [{ name: "letter", steps }] }) });
    sandbox.write({ "firedrill.yaml": sandbox.read("firedrill.yaml").replaceAll("/sessions", "/users") });
    const report = await explore(sandbox, "remark,delete");
    expect(found(report)).toEqual(["owner-unchecked DELETE /notes/* [db.notes]"]);
    expect(othersOf(report, "stranger")[0]).toMatchObject({
      route: "POST /remarks",
      text: "any user may, as the drill shows",
    });
  });

  it("who is not signed in proves nothing", async () => {
    const report = await explore(notes().edit("firedrill.yaml", "Bearer ${{ vars.other }}", "Bearer stale"), "read");
    expect(report.error.message).toContain("never took the stranger for a signed-in user");
    expect([report.ok, report.findings]).toEqual([false, []]);
  });

  it("who is the owner is not accused", async () => {
    const report = await explore(
      notes().edit("firedrill.yaml", "Bearer ${{ vars.other }}", "Bearer ${{ vars.token }}"),
    );
    expect(report.findings).toEqual([]);
    expect(report.error.message).toContain("is the very user who sends the drills' requests");
  });

  it("is missed in a note, if there is none", async () => {
    const sandbox = notes();
    sandbox.write({ "firedrill.yaml": sandbox.read("firedrill.yaml").replace(/^stranger:\n.*\n/m, "") });
    const report = await explore(sandbox, "read");
    expect(found(report)).toEqual([]);
    expect(report.notes.map(({ message }) => message)).toEqual([expect.stringContaining("Ownership was not tried")]);
  });
});

describe.concurrent("a stranger, beyond plain REST,", () => {
  const ask = (field: string) => ({
    request: "POST /graphql",
    json: { query: `{ ${field} { title } }`, variables: field === "notes" ? {} : { id: "${{ vars.docToken }}" } },
  });
  const varied = () =>
    notesWith(
      { request: "GET /pages/${{ vars.docToken }}" },
      ...["note", "preview", "notes"].map(ask),
      { request: "GET /plans" },
      { request: "DELETE /notes" },
    );

  it("is kept out by a careful service, whose catalogue has the same numbers as the owner's row", async () => {
    const report = await explore(varied(), "", "--strict");
    expect([found(report), report.complete]).toEqual([[], true]);
    expect(othersOf(report, "stranger").map(({ route }) => route)).toEqual([
      "GET /pages/*",
      ...Array(3).fill("POST /graphql"),
      "DELETE /notes",
    ]);
  });

  it.for([
    ["page", "owner-unchecked GET /pages/* [the owner's answer]"],
    ["preview", "owner-unchecked POST /graphql [the owner's answer in preview]"],
    ["list", "owner-unchecked POST /graphql [the owner's answer in notes]"],
    ["sweep", "owner-unchecked DELETE /notes [db.notes]"],
  ])("gets past %s", async ([change, finding], { expect }) => {
    expect(found(await explore(varied(), change))).toEqual([finding]);
  });

  it("may see one operation that is accepted as shared, and no other on its route", async () => {
    const sandbox = varied();
    sandbox.write({ "report.json": JSON.stringify(await explore(sandbox, "preview")) });
    expect((await sandbox.run(["accept", "report.json", "--reason", "previews are shared"])).code).toBe(0);
    expect(found(await explore(sandbox, "preview,list"))).toEqual([
      "owner-unchecked POST /graphql [the owner's answer in notes]",
    ]);
  });

  it("proves nothing with the owner's CSRF token, and gets past with its own", async () => {
    const sandbox = notesWith({ request: "POST /forms/${{ vars.docToken }}", json: { _csrf: "${{ vars.csrf }}" } })
      .edit("firedrill.yaml", "token: $.token", "token: $.token, csrf: $.formCsrf")
      .edit("firedrill.yaml", "other: $.token", "other: $.token, otherCsrf: $.formCsrf");
    const report = await explore(sandbox, "form");
    expect(report.complete).toBe(false);
    expect(othersOf(report, "stranger")).toMatchObject([
      { verdict: "undecided", text: expect.stringContaining("stranger.vars") },
    ]);

    sandbox.edit("firedrill.yaml", "stranger:", 'stranger:\n  vars: { csrf: "${{ vars.otherCsrf }}", docToken: "99" }');
    expect(found(await explore(sandbox, "form"))).toEqual(["owner-unchecked POST /forms/* [db.notes]"]);
    expect(othersOf(await explore(sandbox), "stranger")).toMatchObject([{ verdict: "passed", text: "403" }]);
  });

  it("is not sent for a row that no drill made, and the report says so", async () => {
    const sandbox = notesWith({ request: "GET /notes" }, { request: "GET /plans/1" });
    const report = await explore(sandbox.edit("firedrill.yaml", "lost-write: off,", ""));
    expect(report.notes.map(({ message }) => message)).toContain(
      "Ownership was not tried on GET /plans/*: no drill made what is named there.",
    );
  });
});
