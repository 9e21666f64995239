import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { REPOSITORY, Sandbox } from "../support/cli.js";

it("runs a patched program as patched, though V8 tells sources apart only by their length", () => {
  const copy = new Sandbox();
  for (const name of ["dist", "package.json"]) cpSync(join(REPOSITORY, name), copy.path(name), { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), copy.path("node_modules"));
  copy.write({ "dist/program.js": copy.read("dist/program.js").replaceAll("-V, --version", "-V, --edition") });
  const help = execFileSync(process.execPath, [copy.path("dist/cli.js"), "--help"], { encoding: "utf8" });
  expect(help).toContain("--edition");
});
