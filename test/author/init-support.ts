import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { init } from "../../src/author/init/init.js";
import { loadProject } from "../../src/project/load.js";

/** A folder with these files, removed after the test. An object is written as JSON. */
export function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), "firedrill init "));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    const isText = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(root, file), isText ? content : JSON.stringify(content));
  }
  return root;
}

/** Runs init, and loads what it wrote as every other command would. */
export async function initIn(files, given = {}, ask = undefined) {
  const root = folderWith(files);
  const result = await init(root, given, ask);
  const { config, drills } = loadProject({ cwd: root });
  return {
    ...result,
    root,
    drills,
    service: config.service,
    types: Object.fromEntries(config.dependencies.map(({ name, type }) => [name, type])),
    traffic: config.traffic.map(({ method, path }) => `${method} ${path}`),
    text: result.files.map((file) => readFileSync(join(root, file), "utf8")).join(""),
    said: result.warnings.join("\n"),
  };
}

export function nodeProject(dependencies, scripts = {}) {
  return {
    scripts: { start: "node server.js", ...scripts },
    dependencies: Object.fromEntries(dependencies.map((name) => [name, "*"])),
  };
}
