/** What the action asks of firedrill, seen by a stand-in. ci.test.ts runs it with the real one. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, writeFiles } from "../support/folder.js";
import { missing, which } from "../support/needs.js";
import { action, comment, type Github, git, labelled, pullRequest, ROOT, recipe, run, runAction } from "./runner.js";

const STAND_IN = `#!/bin/sh
printf '%s\\n' "$@" > args
env > env
for arg; do case "$arg" in --json-file=*) echo '{"findings":[]}' > "\${arg#*=}" ;; esac; done
`;

function checkedOut(standIn = STAND_IN) {
  const repository = pullRequest({ "api/firedrill.yaml": "" }, {});
  writeFiles(repository.checkout, { "node_modules/.bin/firedrill": standIn });
  const seen = (name: string) => readFileSync(join(repository.checkout, name), "utf8");
  return { ...repository, seen, args: () => seen("args").trimEnd().split("\n") };
}

describe.skipIf(missing("git"))("the action", () => {
  test("fetches the history back to the merge base, for a project in a subfolder", async () => {
    const { checkout, fork, seen } = checkedOut();
    expect(await runAction(checkout, { "working-directory": "api" })).toMatchObject({ code: 0 });
    expect(seen("api/args")).toMatch(/^verify\n--base=refs\/remotes\/origin\/main\n--github\n/);
    expect(git(checkout, "merge-base", "HEAD", "origin/main")).toBe(fork);
  });

  test("needs no network once it has the history", async () => {
    const { checkout } = checkedOut();
    await runAction(checkout);
    git(checkout, "remote", "set-url", "origin", join(checkout, "gone"));
    expect(await runAction(checkout)).toMatchObject({ code: 0 });
  });

  test("has no guard on a push, in an audit, or with `base: none`", async () => {
    const { checkout, args } = checkedOut();
    for (const [inputs, github] of [
      [{}, null],
      [{ command: "audit" }, {}],
      [{ base: "none" }, {}],
      [{ base: "none" }, { queuedOn: "" }],
    ] as const) {
      expect(await runAction(checkout, inputs, github)).toMatchObject({ code: 0 });
      expect(args().join()).not.toContain("--base");
    }
  });

  test("passes inputs as words that no shell reads, and keeps them and the token from the service", async () => {
    const { checkout, args, seen } = checkedOut();
    await runAction(checkout, { args: `--grep "a 'b'"\n'$(touch made)' ;touch made` });
    expect(args().slice(-5)).toEqual(["--grep", "a 'b'", "$(touch made)", ";touch", "made"]);
    expect(existsSync(join(checkout, "made"))).toBe(false);
    expect(seen("env")).not.toMatch(/INPUT_|job-token/);
    for (const step of action.runs.steps) expect(step.run).not.toContain("${{");
  });

  test.each([
    [{ command: "record" }, "is not one of verify, audit, report"],
    [{ args: "--approve abc" }, "takes neither --approve nor --base"],
    [{ args: "--base=HEAD" }, "takes neither --approve nor --base"],
    [{ args: '--grep "a' }, "is not closed"],
    [{ base: "a b" }, "is not the name of a branch"],
    [{ base: "gone" }, 'Cannot fetch the base "gone"'],
  ])("refuses %o", async (inputs, message) => {
    const { code, log, outputs } = await runAction(checkedOut().checkout, inputs);
    expect([code, outputs["exit-code"]]).toEqual([2, "2"]);
    expect(log).toMatch(/^::error title=firedrill::.*\n$/);
    expect(log).toContain(message);
  });

  test("refuses a merge group that names no base", async () => {
    const result = await runAction(checkedOut().checkout, {}, { queuedOn: "" });
    expect(result).toMatchObject({ code: 2, log: expect.stringContaining("names no base") });
  });

  test("does not pass a run that left no report", async () => {
    const result = await runAction(checkedOut("#!/bin/sh\n").checkout);
    expect(result).toMatchObject({ code: 4, log: expect.stringContaining("wrote no report") });
  });

  describe("approval", () => {
    const approve = "/firedrill approve abc123";
    const label = "firedrill:abc123";
    const added = labelled("maintainer", label);
    async function approved(github: Github, inputs = {}) {
      const { checkout, args } = checkedOut();
      const { code, log } = await runAction(checkout, inputs, github);
      expect(code).toBe(0);
      return { flags: args().filter((arg) => arg.startsWith("--approve")), log };
    }

    test.each<[string, Github, object?]>([
      ["a maintainer's label", { labels: [label], events: [added] }],
      [
        "a maintainer's comment, past the first page",
        { comments: [...Array(100).fill(comment("visitor", "+1")), comment("maintainer", `${approve}\r\nAgreed.`)] },
      ],
      ["the author's, with self-approval", { comments: [comment("author", approve)] }, { "self-approval": "true" }],
    ])("counts: %s", async (_, github, inputs) => {
      expect((await approved(github, inputs)).flags).toEqual(["--approve=abc123"]);
    });

    test("passes on every digest, as a repository with several projects has several", async () => {
      const { flags } = await approved({
        labels: [label],
        events: [added],
        comments: [comment("maintainer", "/firedrill approve 0ff")],
      });
      expect(flags).toEqual(["--approve=abc123", "--approve=0ff"]);
    });

    test.each<[string, Github, string]>([
      ["the author's comment", { comments: [comment("author", approve)] }, "author opened the pull request"],
      [
        "the author's label",
        { labels: [label], events: [added, labelled("author", label)] },
        "author opened the pull request",
      ],
      ["a visitor's", { comments: [comment("visitor", approve)] }, "visitor has no write access"],
      ["a bot's", { comments: [comment("ci[bot]", approve)] }, "is not a person"],
      [
        "an edited comment",
        { comments: [comment("maintainer", approve, { updated_at: "2026-02-01T00:00:00Z" })] },
        "it was edited",
      ],
      ["a quotation", { comments: [comment("maintainer", `> ${approve}\nNo.`)] }, ""],
      [
        "a label that was taken off",
        { labels: [label], events: [added, labelled("maintainer", label, "unlabeled")] },
        "",
      ],
      [
        "one that the token cannot read",
        { token: "other", comments: [comment("maintainer", approve)] },
        "pull-requests: read",
      ],
    ])("does not count: %s", async (_, github, said) => {
      expect(await approved(github)).toEqual({ flags: [], log: said ? expect.stringContaining(said) : "" });
    });
  });
});

describe.skipIf(missing("actionlint", "git"))("actionlint", () => {
  function lint(workflow: string) {
    const folder = folderWith({
      // As a local action, its inputs and outputs are checked too.
      ".github/workflows/a.yml": workflow.replaceAll("OWNER/firedrill@main", "./"),
      "action.yml": readFileSync(join(ROOT, "action.yml")),
    });
    git(folder, "init");
    return run(which("actionlint") ?? "", ["-no-color"], folder);
  }

  test.each([
    ["workflows/firedrill.yml", "getting-started.md"],
    ["workflows/firedrill-shards.yml", "ci.md"],
  ])("accepts %s of the manual", async (name, page) => {
    expect(await lint(recipe(page, name))).toEqual({ code: 0, stdout: "", stderr: "" });
  });

  test("would notice an input that the action lacks", async () => {
    const { stdout } = await lint(recipe("ci.md", "firedrill-shards.yml").replace("command: report", "comand: report"));
    expect(stdout).toContain('input "comand" is not defined');
  });
});
