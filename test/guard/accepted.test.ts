import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { fingerprintOf } from "../../src/agents/hook/fingerprint.js";
import { Repository } from "../../src/guard/git.js";
import { edit } from "./support/files.js";
import { Folder, removeFolders, repositoryOf } from "./support/repository.js";
import { DRILL, HEAD, OUTAGE, QUOTE, SERVICE, WRONG_TOTAL } from "./support/service.js";

afterAll(removeFolders);

const FILE = "firedrill.accepted.yaml";
const ENTRY = {
  [FILE]: 'accepted:\n  - { rule: mismatch, route: GET /quote, atStake: ["$.total is 18, not 12"], reason: later }\n',
};
const BUG = edit(SERVICE, "server.mjs", ...WRONG_TOTAL);
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

describe.concurrent("accepted findings under --base", () => {
  test("a new entry excuses nothing until it is approved, whatever its reason", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).write({ ...BUG, ...ENTRY });
    const report = await repository.verify();
    expect(report).toMatchObject({
      exitCode: 1,
      findings: [{ rule: "weakened", file: FILE, line: 2 }, { rule: "mismatch" }],
    });
    repository.write(edit(ENTRY, FILE, "later", "SHOP-12"));
    const approved = await repository.verify(["--approve", report.digest ?? ""]);
    expect(approved).toMatchObject({ exitCode: 0, known: [{ reason: "SHOP-12" }] });
  });

  test("the base's entry holds, can be reworded or removed, and cannot be widened", async ({ expect }) => {
    const repository = repositoryOf({ ...SERVICE, ...BUG, ...ENTRY });
    const reworded = await repository.write(edit(ENTRY, FILE, "later", "soon")).verify();
    expect(reworded).toMatchObject({ exitCode: 0, digest: null, known: [{ reason: "soon" }] });
    const widened = await repository.write(edit(ENTRY, FILE, '12"', '12", other')).verify();
    expect([rulesOf(widened), widened.known?.length]).toEqual([["weakened"], 1]);
    const removed = await repository.write({ [FILE]: undefined }).verify();
    expect([rulesOf(removed), removed.digest]).toEqual([["mismatch"], null]);
  });

  test("a file that is linked in from outside git is the branch's own", async ({ expect }) => {
    const repository = new Folder({ ...SERVICE, ...BUG });
    symlinkSync(join(new Folder(ENTRY).path, FILE), join(repository.path, FILE));
    repository.git("init", "-b", "main");
    expect(rulesOf(await repository.commit().verify())).toEqual(["weakened", "mismatch"]);
  });

  test("steps that a known finding left unrecorded need no approval, before the fix or after", async ({ expect }) => {
    const drill = { [DRILL]: `${HEAD}${QUOTE}      - request: GET /live\n${OUTAGE}` };
    const repository = repositoryOf({ ...SERVICE, ...BUG, ...ENTRY, ...drill });
    const report = await repository.verify();
    expect(report).toMatchObject({ exitCode: 0, digest: null, complete: false });
    expect(report.scenarios.map(({ status }) => status)).toEqual(["passed", "skipped", "passed"]);
    await repository.write({ "server.mjs": SERVICE["server.mjs"], [FILE]: undefined }).cli(["record"]);
    expect(await repository.verify()).toMatchObject({ exitCode: 0, digest: null, complete: true });
  });

  test("the stop hook sees an edit to the file even where git ignores it", ({ expect }) => {
    const folder = repositoryOf({ ...SERVICE, ".gitignore": FILE });
    const fingerprint = () => fingerprintOf(Repository.open(folder.path), folder.path, "main");
    const before = fingerprint();
    expect(fingerprint()).toBe(before);
    folder.write(ENTRY);
    expect(fingerprint()).not.toBe(before);
  });
});
