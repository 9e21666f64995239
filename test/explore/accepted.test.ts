/** What an accepted finding of explore's goes on to cover, as the service changes. */
import { describe, it } from "vitest";
import { missing } from "../support/needs.js";
import { explore, found, gallery } from "./support.js";

const HEADERS = { "x-csrf": "${{ vars.csrf }}" };
const NEW_ALBUM = {
  request: "POST /albums",
  headers: HEADERS,
  json: { title: "Holidays" },
  capture: { album: "$.id" },
};

/** The gallery with one scenario, whose findings under `changes` have been accepted. */
async function accepting(changes: string, off: string, step: object) {
  const sandbox = gallery("album").edit("firedrill.yaml", "rules: {", `rules: { race: off, ${off}`);
  sandbox.write({
    "gallery.drill.yaml": JSON.stringify({ version: 1, scenarios: [{ name: "one", steps: [NEW_ALBUM, step] }] }),
  });
  await explore(sandbox, changes, "--json-file", "report.json");
  await sandbox.run(["accept", "report.json", "--reason", "Known"]);
  return sandbox;
}

describe.concurrent.skipIf(missing("postgres"))("an accepted", () => {
  it("lost write covers one more read, and no other error that is swallowed", async ({ expect }) => {
    const step = { request: "DELETE /albums/${{ vars.album }}", headers: HEADERS };
    const sandbox = await accepting("any-commit", "fails-open: off,", step);
    expect(sandbox.read("firedrill.accepted.yaml")).toContain("failing: [ COMMIT ]");
    const same = await explore(sandbox, "any-commit,count-first");
    expect([found(same), same.known?.length, same.exitCode]).toEqual([[], 1, 0]);

    const worse = await explore(sandbox, "any-commit,any-delete");
    expect([found(worse), worse.exitCode]).toEqual([["lost-write DELETE /albums/* [db.albums]"], 1]);
    expect(worse.notes.map(({ message }) => message).filter((text) => text.includes("accepted"))).toEqual([
      "This is accepted, and now has more at stake, so it is reported: lost-write on DELETE /albums/* with db when COMMIT fails: db.albums. New: a failure of DELETE FROM albums.",
    ]);
  });

  it("N+1 covers a query that is rewritten, and not one more", async ({ expect }) => {
    const off = "lost-write: off, partial-write: off, duplicate-effect: off, crash: off,";
    const sandbox = await accepting("each-user", off, { request: "GET /albums" });
    const rewritten = await explore(sandbox, "each-profile");
    expect([found(rewritten), rewritten.known?.length, rewritten.exitCode]).toEqual([[], 1, 0]);
    expect(found(await explore(sandbox, "each-user,each-session"))).toEqual([
      "unbounded-query GET /albums [N+1 on db: SELECT FROM users]",
    ]);
  });
});
