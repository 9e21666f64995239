/** A service with two kinds of user, in which one acts on what the other has made. */
import { describe, it } from "vitest";
import { missing } from "../support/needs.js";
import { explore, found, othersOf, salon } from "./support.js";

describe.concurrent.skipIf(missing("postgres"))("explore", () => {
  it("passes the sound service, having tried each of these", async ({ expect }) => {
    const report = await explore(salon(), "", "--strict");
    expect([found(report), report.exitCode]).toEqual([[], 0]);
    const raced = othersOf(report, "race").filter(({ name }) => name.endsWith("the stranger sends it"));
    expect([...new Set(raced.map(({ route, verdict }) => `${route} ${verdict}`))]).toEqual(["POST /bookings passed"]);
    expect(othersOf(report, "growth")).toContainEqual(
      expect.objectContaining({ text: "its calls numbered 3, then 3, then 3" }),
    );
  });

  it.for([
    ["slot", "booking", "race POST /bookings [db.bookings, db.users]", "and another user's comes"],
    ["visits", "booking", "race POST /bookings [db.users]", "and another POST /bookings comes"],
    ["cancel", "booking", "race POST /cancellations/* [a CHECK constraint]", "only a CHECK constraint happens to stop"],
    ["n-plus-one", "booking", "unbounded-query GET /bookings [N+1 on db: SELECT FROM slots]", "1, then 4, then 7"],
    [
      "purge",
      "booking",
      "partial-write POST /bookings [db.bookings, db.slots, db.users]",
      "has done all its work, and answers 500. Sent again it answers 409.",
    ],
    ["any-stylist", "price", "owner-unchecked PUT /slots/* [db.slots]", "after POST /stylists and POST /slots,"],
    ["any-album", "album", "owner-unchecked GET /albums/* [the owner's answer]", "after POST /albums,"],
  ])("finds %s", async ([change, scenario, finding, words], { expect }) => {
    const report = await explore(salon(scenario), change);
    expect([found(report), report.exitCode]).toEqual([[finding], 1]);
    expect(report.findings[0].message).toContain(words);
  });

  it("is not disarmed by a capture that nothing uses", async ({ expect }) => {
    const capture = 'capture: { slot: $.id, day: "effect:$.db.slots.added[0].day" }';
    const sandbox = salon("booking").edit("salon.drill.yaml", "capture: { slot: $.id }", capture);
    expect(found(await explore(sandbox, "visits"))).toEqual(["race POST /bookings [db.users]"]);
  });

  it.for(["slot", "visits"])("gives a drill that shows %s again", async (CHANGES, { expect }) => {
    const sandbox = salon("booking");
    sandbox.write({ "salon.drill.yaml": (await explore(sandbox, CHANGES)).findings[0].replay });
    expect(found(await sandbox.report(["verify"], { CHANGES }))).toEqual([
      expect.stringMatching(/^race POST \/bookings/),
    ]);
    expect(found(await sandbox.report(["verify"]))).toEqual([]);
  });
});
