import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FILE_FORMATS } from "../../src/report/formats.js";
import { folderWith, writeFiles } from "../support/folder.js";
import { failedVerify, report } from "./fixtures.js";
import { BROKEN, drill, firedrill, INSTALLED, LYING, PROJECT, server } from "./project.js";
import { ENV, recipe, run } from "./runner.js";

const EVERY_FILE = FILE_FORMATS.flatMap(({ name }) => [`--${name}`, `out/${name}`]);
const saved = () =>
  folderWith({ "passed.json": JSON.stringify(report()), "failed.json": JSON.stringify(failedVerify) });
const read = (folder: string, name: string) => readFileSync(join(folder, name), "utf8");

describe("output flags", () => {
  test("with --json, stdout holds the one object whatever else is asked for", async () => {
    const folder = saved();
    const { code, stdout, stderr } = await firedrill(folder, [
      "report",
      "failed.json",
      "--json",
      "--github",
      ...EVERY_FILE,
    ]);
    expect([code, JSON.parse(stdout)]).toEqual([1, failedVerify]);
    expect(stderr).toMatch(/^::error file=services\/orders\//);
    for (const { name, load } of FILE_FORMATS.filter(({ name }) => name !== "json-file")) {
      expect(read(folder, `out/${name}`)).toBe((await load())(failedVerify));
    }
    expect(read(folder, "out/json-file")).toBe(stdout);
  });

  test("a pipe gets plain text, unless colour is forced", async () => {
    const folder = saved();
    expect((await firedrill(folder, ["report", "passed.json"])).stdout).toMatch(
      /\n✓ Passed {2}1 scenario passed · 1.84s\n$/,
    );
    expect((await firedrill(folder, ["report", "passed.json"], { FORCE_COLOR: "1" })).stdout).toContain(
      "\x1b[1;32m✓ Passed",
    );
  });

  test("a file that cannot be written fails a pass, in the other files too, and leaves a failure as it is", async () => {
    const folder = saved();
    const flags = ["--html", "passed.json/page.html", "--json-file", "out.json"];
    const said = expect.stringContaining("Cannot write --html passed.json/page.html");
    expect(await firedrill(folder, ["report", "passed.json", ...flags])).toMatchObject({ code: 2, stdout: said });
    expect(JSON.parse(read(folder, "out.json"))).toMatchObject({ ok: false, exitCode: 2, error: { message: said } });
    expect(await firedrill(folder, ["report", "failed.json", ...flags])).toMatchObject({ code: 1, stdout: said });
  });

  test.each(["a.drill.yaml", "./firedrill.yaml", "firedrill.accepted.yaml"])(
    "no report takes the place of %s",
    async (file) => {
      const folder = folderWith({ ...PROJECT, [file]: "# Mine.\n" });
      const { code, stderr } = await firedrill(folder, ["verify", "--html", file]);
      expect(read(folder, file)).toBe("# Mine.\n");
      expect([code, stderr]).toEqual([2, expect.stringContaining("must not be a drill or a config")]);
    },
  );

  test("a command that can never finish is no pass", async () => {
    const folder = saved();
    writeFiles(folder, { "stall.cjs": 'require("node:fs/promises").writeFile = () => new Promise(() => {});' });
    const env = { NODE_OPTIONS: "--require ./stall.cjs" };
    expect(await firedrill(folder, ["report", "failed.json", "--html", "page.html"], env)).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("left waiting"),
    });
  });

  test("a reader that leaves early changes no exit code", async () => {
    const long = report({ notes: Array(5000).fill({ message: "More than a pipe holds, all told." }) });
    const folder = folderWith({ ...INSTALLED, "long.json": JSON.stringify(long) });
    const script = '{ node_modules/.bin/firedrill report long.json; echo "exit $?" >&2; } | head -n 1';
    expect((await run("sh", ["-c", script], folder)).stderr).toBe("exit 0\n");
  });

  test("a secret that a drill spells out, and the service sends and logs, is in no format", async () => {
    const folder = folderWith({
      ...PROJECT,
      "firedrill.yaml": `${PROJECT["firedrill.yaml"]}secrets: [API_KEY]\n`,
      "server.js": server("process.env.API_KEY"),
      "a.drill.yaml": drill("/a?key=swordfish", "{ contains: swordfishes }"),
    });
    const { code, stdout, stderr } = await firedrill(folder, ["verify", "--github", ...EVERY_FILE], {
      API_KEY: "swordfish",
    });
    expect(code).toBe(1);
    for (const output of [stdout + stderr, ...FILE_FORMATS.map(({ name }) => read(folder, `out/${name}`))]) {
      expect(output).toContain("redacted API");
      expect(output).not.toContain("swordfish");
    }
  });
});

test.each([
  ["verify", []],
  ["audit", ["--fault", "down"]],
])("a real %s of a lying service reads as it should", async (command, flags) => {
  const { code, stdout, stderr } = await firedrill(folderWith(LYING), [command, ...flags]);
  expect([code, stderr]).toEqual([1, ""]);
  await expect(stdout.replace(/ [\d.]+m?s$/gm, " TIME")).toMatchFileSnapshot(`golden/real-${command}.txt`);
});

describe("the manual's examples", () => {
  const follow = (folder: string, marker: string) =>
    run("sh", ["-c", recipe("reports.md", marker)], folder, {
      PATH: `${join(folder, "node_modules/.bin")}:${ENV.PATH}`,
    });

  test("write JUnit and HTML", async () => {
    const folder = folderWith({ ...PROJECT, ...INSTALLED });
    expect(await follow(folder, "--junit")).toMatchObject({ code: 0 });
    expect(read(folder, "out/firedrill.xml")).toContain('tests="2" failures="0"');
  });

  test("merge shards into a complete run, and fail without one of them", async () => {
    const folder = folderWith({ ...PROJECT, ...INSTALLED });
    expect(await follow(folder, "--shard")).toMatchObject({ code: 0 });
    const merged = JSON.parse((await firedrill(folder, ["report", "shards", "--json"])).stdout);
    expect(merged).toMatchObject({ ok: true, complete: true, scenarios: { length: 2 } });

    const short = await firedrill(folder, ["report", "shards/1.json", "--json", "--html", "out/firedrill.html"]);
    expect([short.code, JSON.parse(short.stdout).error.message]).toEqual([2, "Shard 2 of 2 is missing."]);
    expect(read(folder, "out/firedrill.html")).toContain("Shard 2 of 2 is missing.");
  });

  test("fail when the shards do", async () => {
    expect(await follow(folderWith({ ...PROJECT, ...BROKEN, ...INSTALLED }), "--shard")).toMatchObject({ code: 1 });
  });
});
