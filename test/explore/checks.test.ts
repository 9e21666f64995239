/** Checks that every happy path gets past: of a ban, of what an album holds, of whose a name is, of a password and of a signature. */
import { describe, it } from "vitest";
import { missing } from "../support/needs.js";
import { cellsOf, explore, found, gallery, othersOf } from "./support.js";

describe.concurrent.skipIf(missing("postgres"))("explore", () => {
  it("passes a check that is made again, a best-effort read after the work, and photos found by album", async ({
    expect,
  }) => {
    const report = await explore(gallery("album", "photo", "print"), "", "--strict");
    expect([found(report), report.exitCode]).toEqual([[], 0]);
    expect(cellsOf(report)).toContainEqual(expect.objectContaining({ call: "SELECT FROM bans", verdict: "passed" }));
    expect(report.notes.filter(({ message }) => message.startsWith("Ownership"))).toEqual([]);
  });

  it("finds a check that fails open, and gives a drill that shows it again", async ({ expect }) => {
    const sandbox = gallery("album");
    const report = await explore(sandbox, "ban");
    expect([found(report), report.exitCode]).toEqual([["fails-open POST /albums [SELECT FROM bans]"], 1]);
    expect(report.findings[0].message).toBe(
      "When SELECT FROM bans on db gets an error, POST /albums goes on without that check, and answers 200.",
    );
    sandbox.write({ "gallery.drill.yaml": report.findings[0].replay });
    expect(found(await sandbox.report(["verify"], { CHANGES: "ban" }))).toEqual(found(report));
    expect(found(await sandbox.report(["verify"]))).toEqual([]);
  });

  it("only warns where a default may stand in", async ({ expect }) => {
    const report = await explore(gallery("album"), "settings");
    expect([found(report), report.exitCode]).toEqual([["fails-open (warning) POST /albums [SELECT FROM settings]"], 0]);
  });

  const FAILED_CALLS_OFF = "rules: { lost-write: off, partial-write: off, duplicate-effect: off, crash: off,";

  it("fails no call with the other rules for that off, unless fails-open is asked for", async ({ expect }) => {
    const sandbox = gallery("album").edit("firedrill.yaml", "rules: {", FAILED_CALLS_OFF);
    expect(cellsOf(await explore(sandbox, "ban"))).toEqual([]);
    sandbox.edit("firedrill.yaml", "rules: {", "rules: { fails-open: error,");
    expect(found(await explore(sandbox, "ban"))).toEqual([expect.stringMatching(/^fails-open /)]);
  });

  const OTHERS_OFF = `${FAILED_CALLS_OFF} race: off,`;
  const photo = () => gallery("photo").edit("firedrill.yaml", "rules: {", OTHERS_OFF);

  it.for([
    ["show", "owner-unchecked GET /albums/*/photos/* [the owner's answer]"],
    ["delete", "owner-unchecked DELETE /albums/*/photos/* [db.photos]"],
  ])("finds that %s takes a photo from any album", async ([change, finding], { expect }) => {
    const report = await explore(photo(), change);
    expect([found(report), report.exitCode]).toEqual([[finding], 1]);
    expect(report.findings[0]).toMatchObject({
      message: expect.stringContaining(", after POST /albums and with its own vars.album, gets 200"),
      next: expect.stringContaining("by both ids"),
    });
  });

  it("says so if the stranger can make no album", async ({ expect }) => {
    expect((await explore(photo(), "one-album")).notes.map(({ message }) => message)).toContain(
      "Ownership was not tried in full on GET /albums/*/photos/*: a second user got nothing of its own from POST /albums.",
    );
  });

  it("passes a claim that is only counted, and forgeries that are refused or dropped", async ({ expect }) => {
    const sandbox = gallery("domain", "password", "webhook").edit("firedrill.yaml", "rules: {", OTHERS_OFF);
    const report = await explore(sandbox, "", "--strict");
    expect([found(report), report.exitCode]).toEqual([[], 0]);
    const trials = [...othersOf(report, "takeover"), ...othersOf(report, "forgery")];
    expect(trials.map(({ route, name, verdict, text }) => `${route} ${name}: ${verdict}, ${text}`)).toEqual([
      "POST /domains sent by a stranger after the owner: passed, 200",
      "PUT /password sent with a wrong oldPassword: passed, 400",
      "PUT /password sent with no oldPassword: passed, 400",
      "POST /hooks sent with a wrong signature: passed, 200",
      "POST /hooks sent with no signature: passed, 200",
    ]);
  });

  it("does not pass a takeover that the stranger could never have got to", async ({ expect }) => {
    const sandbox = gallery("domain").edit("firedrill.yaml", "rules: {", OTHERS_OFF);
    const before = "  const change = has(";
    sandbox.edit("server.js", before, `  if (name !== "ada") refuse(403);\n${before}`);
    expect(othersOf(await explore(sandbox, "upsert"), "takeover")).toMatchObject([
      { verdict: "not tried", text: "the stranger gets 403 even when it comes first" },
    ]);
  });

  it.for([
    ["upsert", "domain", "owner-unchecked POST /domains [the owner of db.domains]"],
    ["optional", "password", "forgery-accepted PUT /password [no oldPassword]"],
    ["optional", "webhook", "forgery-accepted POST /hooks [no signature]"],
    ["unverified", "webhook", "forgery-accepted POST /hooks [a wrong signature, no signature]"],
  ])("finds %s in the scenario %s", async ([change, scenario, finding], { expect }) => {
    const report = await explore(gallery(scenario).edit("firedrill.yaml", "rules: {", OTHERS_OFF), change);
    expect([found(report), report.exitCode]).toEqual([[finding], 1]);
    expect(JSON.stringify(report)).not.toMatch(/(first|second)-secret/);
  });

  it("warns of a forgery that is only kept for later, unless it is refused", async ({ expect }) => {
    const sandbox = gallery("webhook").edit("firedrill.yaml", "rules: {", OTHERS_OFF);
    expect(found(await explore(sandbox, "inbox"))).toEqual([]);
    expect(found(await explore(sandbox, "inbox,unverified"))).toEqual([
      "forgery-accepted (warning) POST /hooks [a wrong signature, no signature]",
    ]);
  });

  it("races the stranger where a CSRF token is in a cookie too", async ({ expect }) => {
    const report = await explore(gallery("print").edit("firedrill.yaml", "rules: {", FAILED_CALLS_OFF), "print");
    expect(found(report)).toEqual(["race POST /prints [db.editions]"]);
    expect(othersOf(report, "race").find(({ verdict }) => verdict === "finding")?.name).toContain("the stranger");
  });
});
