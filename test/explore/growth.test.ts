/** Queries that grow with the rows. */
import { describe, expect, it } from "vitest";
import { explore, found, notes, notesWith, othersOf } from "./support.js";

describe.concurrent("unbounded-query", () => {
  it("finds an N+1 from one row, though the write is refused when it is repeated as it is", async () => {
    const report = await explore(notes(), "n-plus-one");
    expect(found(report)).toEqual(["unbounded-query GET /notes [N+1 on db: SELECT FROM remarks]"]);
    expect(report.findings[0].message).toBe(
      "GET /notes sends SELECT FROM remarks to db once for each row (N+1): 1, then 4, then 7 times, with 3 more of POST /notes in between.",
    );
  });

  it("finds one behind GraphQL, on a page of five", async () => {
    const sandbox = notesWith({ request: "POST /graphql", json: { query: "{ notes { title } }" } });
    const { findings } = await explore(sandbox, "n-plus-one,small-page");
    expect(findings).toMatchObject([
      { message: expect.stringMatching(/^POST \/graphql \(notes\) .* 1, then 4, then 5 times/) },
    ]);
  });

  it("passes a list that is fetched in one go", async () => {
    const trials = othersOf(await explore(notes()), "growth").filter(({ route }) => route === "GET /notes");
    expect(trials.map(({ verdict, text }) => `${verdict}: ${text}`)).toEqual(
      Array(2).fill("passed: its calls numbered 3, then 3, then 3"),
    );
  });

  it("fails plain verify on a list that lost its LIMIT, and not on a look-up by key", async () => {
    const sandbox = notes().edit(
      "firedrill.yaml",
      "db: { type: postgres }",
      "db: { type: postgres, ignoreEffects: [sessions] }",
    );
    sandbox.write({
      "notes.drill.yaml": sandbox.read("notes.drill.yaml").replaceAll(/, expect: \{ status: \d+ \}/g, ""),
    });
    expect((await sandbox.report(["record"])).exitCode).toBe(0);
    expect(found(await sandbox.report(["verify"], { CHANGES: "no-limit-one" }))).toEqual([]);
    const report = await sandbox.report(["verify"], { CHANGES: "no-limit" });
    expect([found(report), report.exitCode]).toEqual([["unbounded-query GET /notes [a lost limit on db.notes]"], 1]);
  });
});
