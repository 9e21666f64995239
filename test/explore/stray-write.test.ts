/** A write that reaches more rows than it names. */
import { describe, it } from "vitest";
import { missing } from "../support/needs.js";
import { board, explore, found, othersOf } from "./support.js";

describe.concurrent.skipIf(missing("postgres"))("stray-write", () => {
  it("passes a flag that moves, a cascade, a whole basket and a spent link", async ({ expect }) => {
    const report = await explore(board(), "", "--strict");
    expect([found(report), report.exitCode]).toEqual([[], 0]);
    expect(othersOf(report, "bystander").map(({ route, name, verdict }) => `${route} ${name}: ${verdict}`)).toEqual([
      "PUT /posts/* sent after one more of POST /posts: passed",
      "POST /hidden/* sent after one more of POST /posts: passed",
      "POST /pins/* sent after one more of POST /posts: passed",
      "DELETE /posts/* sent after one more of POST /posts: passed",
      "DELETE /posts/* sent after one more of POST /likes/*: passed",
      "DELETE /likes/* sent after one more of POST /likes/*: passed",
      "DELETE /likes/* sent by the stranger after one more of POST /likes/*: passed",
      "DELETE /basket/* sent after one more of POST /basket: not tried",
      "DELETE /labels/* sent after one more of POST /labels/*: passed",
      "DELETE /labels/* sent by the stranger after one more of POST /labels/*: passed",
      "POST /archive/* sent after one more of POST /posts: passed",
      "POST /archive/* sent after one more of POST /likes/*: passed",
    ]);
  });

  it("does not pass a write that reaches more rows than are kept apart", async ({ expect }) => {
    const sandbox = board("edit");
    const seed = "INSERT INTO posts (author, title) SELECT 'ada', 'Old' FROM generate_series(1, 2000);";
    const report = await explore(sandbox.write({ "schema.sql": sandbox.read("schema.sql") + seed }), "edit");
    // Which rows are kept whole goes by their random ids.
    expect(othersOf(report, "bystander").map(({ verdict }) => verdict)).toEqual([
      expect.stringMatching(/^(not tried|finding)$/),
    ]);
  });

  it.for([
    ["edit", "edit", "PUT /posts/* also changes the row of db.posts that another POST /posts made."],
    ["hide", "hide", "POST /hidden/* also changes the row of db.posts that another POST /posts made."],
    ["delete", "delete", "DELETE /posts/* also removes the row of db.posts that another POST /posts made."],
    ["post", "unlike", "DELETE /likes/* also removes the row of db.likes that another POST /likes/* made."],
    ["fan", "unlike", "DELETE /likes/* also removes the row of db.likes that another user's POST /likes/* made."],
    ["fan", "cookie", "DELETE /likes/* also removes the row of db.likes that another user's POST /likes/* made."],
  ])("finds the condition that %s takes out, in the scenario %s", async ([change, scenario, message], { expect }) => {
    expect(await explore(board(scenario), change)).toMatchObject({
      exitCode: 1,
      findings: [{ rule: "stray-write", message }],
    });
  });
});
