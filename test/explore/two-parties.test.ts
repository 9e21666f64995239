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

  it("signs up a second stylist where accounts outlast a restore", async ({ expect }) => {
    expect(found(await explore(salon("price"), "any-stylist,outside"))).toEqual([
      "owner-unchecked PUT /slots/* [db.slots]",
    ]);
  });

  it.for([
    ["slot", "booking", "race POST /bookings [db.bookings, db.users]"],
    ["any-album", "album", "owner-unchecked GET /albums/* [the owner's answer]"],
  ])("finds %s with the stranger's own CSRF token", async ([change, scenario, finding], { expect }) => {
    const sandbox = salon(scenario).edit(
      "firedrill.yaml",
      "stranger:",
      'stranger:\n  vars: { client: "${{ vars.other }}" }',
    );
    const drill = sandbox.read("salon.drill.yaml").replace(/authorization: ("[^"]*")/g, "$&, x-csrf: $1");
    expect(found(await explore(sandbox.write({ "salon.drill.yaml": drill }), `${change},csrf`))).toEqual([finding]);
  });

  it("does not take an audit row for one more of what is listed", async ({ expect }) => {
    const headers = { authorization: "${{ vars.client }}" };
    const steps = [
      { request: "PUT /albums", headers, json: { title: "Short cuts" } },
      { request: "GET /albums", headers },
    ];
    const sandbox = salon().write({ "salon.drill.yaml": JSON.stringify({ scenarios: [{ name: "list", steps }] }) });
    expect(found(await explore(sandbox))).toContain("unbounded-query GET /albums [N+1 on db: SELECT FROM albums]");
  });

  it.for([
    ["cannot be made", "schema.sql", "day date NOT NULL", " CHECK (day < '2099-04-01')", "could be made"],
    ["is refused", "server.js", "id = $1 AND is_free", " AND day < '2099-04-01'", "does no work for"],
  ])("lists the race for a second thing that %s as not tried", async ([, file, text, limit, why], { expect }) => {
    const sandbox = salon("booking");
    sandbox.write({ [file]: sandbox.read(file).replace(text, `$&${limit}`) });
    expect(othersOf(await explore(sandbox), "race")).toContainEqual(
      expect.objectContaining({ route: "POST /bookings", verdict: "not tried", text: expect.stringContaining(why) }),
    );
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
