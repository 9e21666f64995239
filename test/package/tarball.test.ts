/** The package as a user gets it, with only its declared dependencies beside it. */
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { globSync } from "tinyglobby";
import { beforeAll, expect, it } from "vitest";
import { REPOSITORY, Sandbox } from "../support/cli.js";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const consumer = new Sandbox();
const installed = consumer.path("node_modules/firedrill");
let files: string[];

async function run(program: string, args: string[], cwd = consumer.root, env = process.env) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}

const evaluate = (script: string) => run(process.execPath, ["--input-type=module", "-e", script]);

beforeAll(async () => {
  // Packing builds, so it is done in a copy: other tests are running the dist/ of this checkout.
  const copy = new Sandbox();
  for (const file of globSync("**", { dot: true, ignore: ["**/node_modules", "dist", ".git"] })) {
    cpSync(file, copy.path(file));
  }
  symlinkSync(join(REPOSITORY, "node_modules"), copy.path("node_modules"));
  const tarball = await run("npm", ["pack", "--silent", "--offline"], copy.root);
  mkdirSync(installed, { recursive: true });
  await run("tar", ["-xzf", copy.path(tarball), "--strip-components=1"], installed);
  files = globSync("**", { cwd: installed, dot: true });

  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    mkdirSync(dirname(consumer.path(`node_modules/${name}`)), { recursive: true });
    consumer.link(name);
  }
});

it("holds the build, the manual, the schemas and the demo, and nothing else", () => {
  expect(files.filter((file) => !/^(dist|docs|examples\/(orders|wallet))\//.test(file)).sort()).toEqual([
    "LICENSE",
    "README.md",
    "package.json",
    "schemas/accepted.schema.json",
    "schemas/drill.schema.json",
    "schemas/firedrill.schema.json",
  ]);
  expect(files).toEqual(
    expect.arrayContaining([
      "dist/THIRD-PARTY-LICENSES.txt",
      "docs/getting-started.md",
      "dist/process/reaper.sh",
      "dist/dependencies/postgres/embedded/server.main.js",
      "dist/bridge/panel/index.html",
      "examples/orders/routes/health.lying.js",
    ]),
  );
  expect(files.filter((file) => /(?<!\.d)\.ts$|\.test\./.test(file))).toEqual([]);
});

it("starts from its stored bytecode, and without it as on another Node", async () => {
  const script = `
    process.argv.push("--version");
    const { program } = await import("./node_modules/firedrill/dist/cli.js");
    console.log(program.cachedDataRejected);`;
  expect((await evaluate(script)).split("\n")).toContain("false");
  const [bytecode = ""] = files.filter((file) => file.endsWith(".bytecode"));
  renameSync(join(installed, bytecode), consumer.path("aside"));
  const version = await run(join(installed, manifest.bin.firedrill), ["--version"]);
  renameSync(consumer.path("aside"), join(installed, bytecode));
  expect(version).toBe(manifest.version);
});

it("has a bin that runs, with every command", async () => {
  const bin = join(installed, manifest.bin.firedrill);
  expect(statSync(bin).mode & 0o111).toBe(0o111);
  expect(await run(bin, ["--version"])).toBe(manifest.version);
  expect((await run(bin, ["--help"])).match(/(?<=^ {2})[a-z]+/gm)?.join(" ")).toBe(
    "demo init record verify explore audit capture import report accept mcp hook bridge help",
  );
});

/** An installed server is found off the PATH too, by its `initdb`. */
const HIDE_POSTGRES = `const fs = require("node:fs");
const { accessSync } = fs;
fs.accessSync = (path, mode) => accessSync(String(path).replace(/initdb$/, "missing"), mode);
require("node:module").syncBuiltinESMExports();`;

it("runs the demo with no program but Node", async () => {
  const PATH = consumer.path("bin");
  mkdirSync(PATH);
  symlinkSync(process.execPath, join(PATH, "node"));
  for (const tool of ["rm", "sleep"]) symlinkSync(`/bin/${tool}`, join(PATH, tool));
  consumer.write({ "hide-postgres.cjs": HIDE_POSTGRES });
  const NODE_OPTIONS = `--require ${JSON.stringify(consumer.path("hide-postgres.cjs"))}`;
  const stdout = await run(join(installed, manifest.bin.firedrill), ["demo"], consumer.root, { PATH, NODE_OPTIONS });
  expect(stdout).not.toContain("a private instance");
  expect(stdout).toMatch(
    /ready-lies[\s\S]*Failed[\s\S]*Passed[\s\S]*PGlite[\s\S]*partial-write[\s\S]*Failed[\s\S]*Passed/,
  );
});

it("exports three entry points, and nothing else", async () => {
  expect(Object.keys(manifest.exports)).toEqual([".", "./health", "./bridge"]);
  const namesIn = (entry: string) => evaluate(`console.log(Object.keys(await import("${entry}")).join(" "))`);
  expect(await namesIn("firedrill")).toBe("accept audit explore record verify");
  expect(await namesIn("firedrill/bridge")).toBe("startBridge");
  expect(await namesIn("firedrill/health")).toBe(
    "HealthError createHealth fileCheck httpCheck mongodbCheck mysqlCheck optional postgresCheck redisCheck tcpCheck",
  );
  await expect(namesIn("firedrill/dist/cli.js")).rejects.toThrow("ERR_PACKAGE_PATH_NOT_EXPORTED");
});

it("loads each lazy part with its declared dependencies alone", async () => {
  const chunks = files.filter((file) => file.startsWith("dist/chunks/"));
  const script = `const entry = import.meta.resolve("firedrill");
    const loaded = await Promise.all(${JSON.stringify(chunks)}.map((file) => import(new URL("../" + file, entry))));
    console.log(loaded.length);`;
  expect(Number(await evaluate(script))).toBeGreaterThan(10);
});

it("has types that compile in a consumer", async () => {
  consumer.write({
    "use.ts": `import { audit, record, type Report, verify } from "firedrill";
import { type Bridge, startBridge } from "firedrill/bridge";
import { createHealth } from "firedrill/health";

export const reports: Report[] = [await verify({ base: "main" }), await record(), await audit({ faults: ["down"] })];
export const bridge: Bridge = await startBridge({ sources: "writing" });
export const status: string = (await createHealth({ checks: { db: () => true } }).ready()).status;

// @ts-expect-error
await verify({ strict: "yes" });
// @ts-expect-error
await startBridge({ sources: 1 });
// @ts-expect-error
createHealth({ checks: 1 });
`,
  });
  const settings = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--types", "node"];
  expect(await run(join(REPOSITORY, "node_modules/.bin/tsc"), ["use.ts", ...settings])).toBe("");
});
