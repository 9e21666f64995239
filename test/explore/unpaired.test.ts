/** Harm that takes a second request or a second row, where the drill has only one. */
import { describe, it } from "vitest";
import { missing } from "../support/needs.js";
import { explore, found, gallery, othersOf } from "./support.js";

const OFF = "rules: { lost-write: off, partial-write: off, duplicate-effect: off, crash: off, owner-unchecked: off,";
const only = (...names: string[]) => gallery(...names).edit("firedrill.yaml", "rules: {", OFF);

describe.concurrent.skipIf(missing("postgres"))("explore", () => {
  it("passes an edit that writes what it is sent, and users who are kept apart", async ({ expect }) => {
    const report = await explore(only("profile", "logout"), "", "--strict");
    expect([found(report), report.exitCode]).toEqual([[], 0]);
    expect(othersOf(report, "race").map(({ route, name, verdict }) => `${route} ${name}: ${verdict}`)).toEqual(
      expect.arrayContaining([
        "PATCH /profile PATCH /profile is held before UPDATE profiles on db while it is sent with one more field: passed",
        "POST /logout held before SELECT FROM profiles on db while the stranger sends it: passed",
      ]),
    );
  });

  it.for([
    ["save-all", "profile", "race PATCH /profile [db.profiles]", "one with a field more comes"],
    ["global", "logout", "race POST /logout [db.profiles]", "another user's comes"],
  ])("finds %s, and gives a drill that shows it again", async ([CHANGES, scenario, finding, words], { expect }) => {
    const sandbox = only(scenario);
    const report = await explore(sandbox, CHANGES);
    expect([found(report), report.exitCode]).toEqual([[finding], 1]);
    expect(report.findings[0].message).toContain(words);
    sandbox.write({ "gallery.drill.yaml": report.findings[0].replay });
    expect(found(await sandbox.report(["verify"], { CHANGES }))).toEqual([finding]);
    expect(found(await sandbox.report(["verify"]))).toEqual([]);
  });

  it("passes a write's loop that follows its reply, which no recording has", async ({ expect }) => {
    const sandbox = only("clear").edit("firedrill.yaml", "rules: {", "rules: { race: off,");
    await sandbox.report(["record"], { CHANGES: "afterwards" });
    const report = await explore(sandbox, "afterwards");
    expect([found(report), report.exitCode]).toEqual([[], 0]);
  });

  it("finds a write that has begun to take its rows one by one, until that is recorded", async ({ expect }) => {
    const sandbox = only("clear").edit("firedrill.yaml", "rules: {", "rules: { race: off,");
    await sandbox.report(["record"]);
    expect(found(await explore(sandbox, "loop"))).toEqual([
      "unbounded-query DELETE /albums/*/photos [N+1 on db: DELETE FROM photos]",
    ]);
    await sandbox.report(["record"], { CHANGES: "loop" });
    expect(found(await explore(sandbox, "loop"))).toEqual([]);
    const mended = await explore(sandbox);
    expect([found(mended), othersOf(mended, "growth").at(-1)?.text]).toEqual([
      [],
      "its calls numbered 3, then 3, then 3",
    ]);
  });
});
