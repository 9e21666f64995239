import { execFile } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { promisify } from "node:util";
import { split } from "shlex";
import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { commit, git } from "../report/runner.js";
import { Sandbox, verdict } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { blocksOf, linesMissing } from "./pages.js";

/** The service in `shop/`, on a new branch of a repository that has never seen firedrill. */
function newcomersShop() {
  const shop = new Sandbox({ ".gitignore": "node_modules\n" }).link("express", "pg", "firedrill");
  cpSync(new URL("shop", import.meta.url), shop.root, { recursive: true });
  git(shop.root, "init", "--initial-branch=main");
  commit(shop.root, {});
  git(shop.root, "checkout", "-b", "gate");
  return shop;
}

/** A block names its file in its first line. Those of the config are keys to set in the one that `init` wrote. */
function save(shop: Sandbox, block: string) {
  const file = block.split("\n")[0].replace("# ", "");
  const isConfig = file === "firedrill.yaml";
  shop.write({ [file]: isConfig ? stringify({ ...parse(shop.read(file)), ...parse(block) }) : block });
}

/** Does what the page's blocks say, and gives each command with its exit code. A `text` block shows the last result. */
async function follow(shop: Sandbox, page: string) {
  const exits: string[] = [];
  let shown = "";
  const run = async (line: string) => {
    const args = split(line.replace(/^npx firedrill /, ""));
    const { code, stdout, stderr } = await shop.run(args);
    exits.push(`${args[0]} ${code}`);
    shown = args[0] === "record" && code === 0 ? shop.read("orders.drill.yaml") : stdout + stderr;
    expect(code, shown).toBeLessThan(2);
  };
  let last = "";
  for (const { language, text } of blocksOf(page)) {
    if (language === "yaml") save(shop, text);
    else if (language === "sh") for (last of text.trim().split("\n")) await run(last);
    else expect(linesMissing(text, shown), shown).toEqual([]);
    // The page leaves this repair to its reader.
    if (language === "text" && text.includes("ready-lies")) {
      shop.edit("server.js", 'pool ? "ok" : "missing"', '(await first("SELECT 1")) && "ok"');
      await run(last);
    }
  }
  return exits;
}

// Five runs of the gate, each of which explores, take minutes on a busy machine.
it.skipIf(missing("git"))("follows Getting started and the API's example", { timeout: 600_000 }, async () => {
  const shop = newcomersShop();
  const exits = await follow(shop, "docs/getting-started.md");
  expect(exits).toEqual(["init 0", "audit 1", "audit 0", "record 0", "verify 1", "accept 0", "verify 0"]);
  expect(parse(shop.read("firedrill.accepted.yaml")).accepted).toMatchObject([{ rule: "owner-unchecked" }]);

  rmSync(shop.path("report.json"));
  git(shop.root, "branch", "--force", "main", commit(shop.root, {}));
  const script = blocksOf("docs/api.md").find(({ language }) => language === "js")?.text ?? "";
  const runScript = () => promisify(execFile)(process.execPath, ["gate.mjs"], { cwd: shop.root });
  shop.write({ "gate.mjs": script });
  expect(await runScript()).toEqual({ stdout: "passed\n", stderr: "" });

  shop.edit("server.js", "RETURNING id, state", "RETURNING id, state AS phase");
  await expect(runScript()).rejects.toMatchObject({
    code: 1,
    stdout: "failed\n",
    stderr: expect.stringMatching(/^orders\.drill\.yaml:\d+ mismatch: .*\$\.state/),
  });

  // Once the gate is merged, a branch cannot pass by editing the recording to match.
  shop.edit("orders.drill.yaml", 'any.uuid }}", state: open', 'any.uuid }}", phase: open');
  const report = await shop.report(["verify", "--base", "main"]);
  expect(verdict(report)).toEqual({ exitCode: 1, rules: ["mismatch", "weakened"] });
});

it("shows in the README what the demo prints", async () => {
  const { code, stdout, stderr } = await new Sandbox().run(["demo"]);
  expect(code, stdout + stderr).toBe(0);
  expect(linesMissing(blocksOf("README.md")[0].text, stdout), stdout).toEqual([]);
});
