/** Approval, and finding the base in the repositories that CI and people really have. */
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, test } from "vitest";
import { edit } from "./support/files.js";
import { Folder, messagesOf, removeFolders, repositoryOf, under, without } from "./support/repository.js";
import { DRILL, HEAD, OUTAGE, QUOTE, SERVICE, WRONG_TOTAL } from "./support/service.js";

afterAll(removeFolders);

const NEW_TOTAL = { ...edit(SERVICE, "server.mjs", ...WRONG_TOTAL), ...edit(SERVICE, DRILL, "total: 12", "total: 18") };
const NO_QUOTE = edit(SERVICE, DRILL, QUOTE, "");

describe.concurrent("--approve", () => {
  test("lets exactly that change merge", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).commit(NEW_TOTAL);
    const { digest } = await repository.verify();
    const approved = await repository.verify(["--approve", "0123", "--approve", `${digest}`]);
    expect(approved).toMatchObject({ exitCode: 0, findings: [], digest });
    expect(approved.notes.map(({ message }) => message).join()).toMatch(/Approved: .*\$\.total was changed/);

    const further = await repository
      .commit(edit(NEW_TOTAL, DRILL, ", names: pricing", ""))
      .verify(["--approve", `${digest}`]);
    expect(further.exitCode).toBe(1);
    expect(further.digest).not.toBe(digest);
    expect(messagesOf(further, "weakened")).toContain(`The approval ${digest} is not for this change`);
  });

  test("lets a dependency go, with the drills that broke it", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).commit({
      ...edit(SERVICE, "server.mjs", "  const response = await fetch", "  return 6;\n  const response = await fetch"),
      ...edit(SERVICE, DRILL, OUTAGE, ""),
      "firedrill.yaml": "version: 1\nservice: { start: node server.mjs, ready: /ready, probeTimeout: 8s }\n",
    });
    const { digest, exitCode } = await repository.verify();
    expect(exitCode).toBe(1);
    expect((await repository.verify(["--approve", `${digest}`])).exitCode).toBe(0);
  });

  test("excuses no bug", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).commit(edit(SERVICE, DRILL, "total: 12", "total: 18"));
    const { digest } = await repository.verify();
    const report = await repository.verify(["--approve", `${digest}`]);
    expect(report).toMatchObject({ exitCode: 1, findings: [{ rule: "mismatch" }] });
  });

  test("is not needed where the base itself made the rule a warning", async ({ expect }) => {
    const lenient = edit(SERVICE, "firedrill.yaml", "traffic:", "rules: { weakened: warning }\ntraffic:");
    const report = await repositoryOf({ ...SERVICE, ...lenient })
      .commit(NEW_TOTAL)
      .verify();
    expect(report).toMatchObject({ exitCode: 0, findings: [{ rule: "weakened", severity: "warning" }] });
  });
});

describe.concurrent("the base", () => {
  test("is where the branch left it, whatever came later or is named like it", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).commit(NO_QUOTE);
    repository.git("switch", "main");
    repository.commit({ "later.drill.yaml": HEAD + OUTAGE }).git("switch", "feature");
    repository.git("tag", "main");
    repository.git("replace", "refs/heads/main~", repository.git("commit-tree", "-m", "Decoy", "HEAD^{tree}"));
    expect(messagesOf(await repository.verify(), "weakened")).toMatch(/^Scenario "a quote"[^\n]*$/);
  });

  test("is reported by shard 1, and its digest by all", async ({ expect }) => {
    const repository = repositoryOf(SERVICE).commit(NO_QUOTE);
    const first = await repository.verify(["--shard", "1/2"]);
    const second = await repository.verify(["--shard", "2/2"]);
    expect(first).toMatchObject({ exitCode: 1, findings: [{ rule: "weakened" }] });
    expect(second).toMatchObject({
      exitCode: 0,
      findings: [],
      digest: first.digest,
      shard: { plan: first.shard?.plan },
    });
  });

  test("may have no firedrill files yet", async ({ expect }) => {
    const report = await repositoryOf({ "README.md": "" }).commit(SERVICE).verify();
    expect(report).toMatchObject({
      exitCode: 0,
      digest: null,
      notes: [{ message: expect.stringContaining("main has no") }],
    });
  });

  test("is found for a project in a subfolder, from a git hook too", async ({ expect }) => {
    const repository = repositoryOf({ ...under("services/ä pi", SERVICE), ...under("services/other", SERVICE) });
    repository.commit({ ...under("services/ä pi", NO_QUOTE), [`services/other/${DRILL}`]: undefined });
    const report = await repository.verify([], {
      cwd: "services/ä pi/src",
      env: { GIT_DIR: join(repository.path, ".git") },
    });
    expect(report.findings).toMatchObject([
      { rule: "weakened", file: DRILL, message: expect.stringContaining("a quote") },
    ]);
  });

  test("is not another project's, for a new one", async ({ expect }) => {
    const report = await repositoryOf(SERVICE)
      .commit(under("new", { ...SERVICE, ...NO_QUOTE }))
      .verify([], { cwd: "new" });
    expect(report).toMatchObject({ exitCode: 0, digest: null });
  });

  test("is followed when the project moves", async ({ expect }) => {
    const repository = repositoryOf(under("old", SERVICE));
    repository.commit({ ...without(under("old", SERVICE)), ...under("new", { ...SERVICE, ...NO_QUOTE }) });
    const report = await repository.verify([], { cwd: "new" });
    expect(messagesOf(report, "weakened")).toMatch(/old\/firedrill.yaml.*new\/firedrill.yaml[\s\S]*"a quote"/);
  });

  test("is read through its links", async ({ expect }) => {
    const folder = new Folder({ ...SERVICE, [DRILL]: HEAD + OUTAGE, "shared.yaml": HEAD + QUOTE });
    symlinkSync("shared.yaml", join(folder.path, "linked.drill.yaml"));
    folder.git("init", "-b", "main");
    const report = await folder
      .commit()
      .write({ "shared.yaml": HEAD + OUTAGE })
      .verify();
    expect(messagesOf(report, "weakened")).toContain('"a quote" of linked.drill.yaml');
  });

  test("still counts when the config is deleted", async ({ expect }) => {
    const report = await repositoryOf(SERVICE).commit({ "firedrill.yaml": undefined }).verify();
    expect(report).toMatchObject({
      exitCode: 1,
      findings: [{ rule: "weakened", message: "firedrill.yaml was deleted." }],
    });
  });

  test("needs an approval to be mended, if it is not valid", async ({ expect }) => {
    const repository = repositoryOf({ ...SERVICE, [DRILL]: "scenarios: [" }).commit(SERVICE);
    const report = await repository.verify();
    expect(messagesOf(report, "weakened")).toContain(`The base's ${DRILL} is not valid`);
    expect((await repository.verify(["--approve", `${report.digest}`])).exitCode).toBe(0);
  });

  test("keeps a secret that the branch stops listing out of the report", async ({ expect }) => {
    const listed = edit(SERVICE, "firedrill.yaml", "traffic:", "secrets: [API_KEY]\ntraffic:");
    const repository = repositoryOf({ ...SERVICE, ...listed }).commit({
      ...SERVICE,
      ...edit(SERVICE, DRILL, "A1", "hunter22"),
    });
    const report = await repository.verify([], { env: { API_KEY: "hunter22" } });
    expect(messagesOf(report, "weakened")).toContain("$.sku was changed");
    expect(JSON.stringify(report)).not.toContain("hunter22");
  });
});

describe.concurrent("a base that cannot be read exits 2 with the fix", () => {
  test("an unknown ref", async ({ expect }) => {
    for (const ref of ["origin/trunk", "--all"]) {
      const { exitCode, error } = await repositoryOf(SERVICE).verify([`--base=${ref}`]);
      expect(exitCode).toBe(2);
      expect(error).toMatchObject({
        message: expect.stringContaining(ref),
        next: expect.stringMatching(/^If you meant main, give that\..*git fetch/),
      });
    }
  });

  test("no repository", async ({ expect }) => {
    const { exitCode, error } = await new Folder(SERVICE).verify();
    expect([exitCode, error?.message]).toEqual([2, expect.stringContaining("needs a git repository")]);
  });

  test.for([[[]], [["--no-single-branch"]]])(
    "a shallow clone %j, and the fix works",
    async ([flags = []], { expect }) => {
      const clone = new Folder();
      clone.git(
        "clone",
        "--depth",
        "1",
        ...flags,
        pathToFileURL(repositoryOf(SERVICE).commit(NO_QUOTE).path).href,
        ".",
      );
      const { exitCode, error } = await clone.verify(["--base", "origin/main"]);
      expect([exitCode, error?.message]).toEqual([2, expect.stringContaining("shallow clone")]);

      clone.git(...(/`git (.*?)`/.exec(error?.next ?? "")?.[1] ?? "").split(" "));
      expect(messagesOf(await clone.verify(["--base", "origin/main"]), "weakened")).toContain("a quote");
    },
  );
});
