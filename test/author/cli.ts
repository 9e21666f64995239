import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { folderWith } from "./init-support.js";

const CLI = join(import.meta.dirname, "../../dist/cli.js");

/** Starts the command with `--json`. `report` settles when it ends, and `said` when its stderr matches. */
export function start(root, [command, ...args], { env = {}, stdin = "" } = {}) {
  const child = spawn(process.execPath, [CLI, command, "--json", ...args], {
    cwd: root,
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill());
  child.stdin.end(stdin);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  const report = once(child, "close").then(([code]) => ({ ...JSON.parse(output.stdout), code }));
  const said = async (pattern) => {
    while (!pattern.test(output.stderr)) {
      const first = await Promise.race([once(child.stderr, "data"), report]);
      if (!Array.isArray(first)) throw new Error(`it ended first: ${output.stdout}`);
    }
    return pattern.exec(output.stderr)[0];
  };
  return { child, report, said };
}

export const firedrill = (...args) => start(...args).report;

/** A project around the shop in `shop/server.mjs`. */
export function shop(files = {}, config = "") {
  const root = folderWith({
    "firedrill.yaml": `version: 1\nservice:\n  start: node server.mjs\n${config}`,
    "server.mjs": readFileSync(join(import.meta.dirname, "shop/server.mjs")),
    ...files,
  });
  const read = (file) => readFileSync(join(root, file), "utf8");
  return { root, read, scenarios: (file) => parse(read(file)).scenarios };
}

export const GREEN = { code: 0, findings: [], error: null };
