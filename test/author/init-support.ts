import { readFileSync } from "node:fs";
import { join } from "node:path";
import { init } from "../../src/author/init/init.js";
import { loadProject } from "../../src/project/load.js";
import { mapValues } from "../../src/util/objects.js";
import { folderWith } from "../support/folder.js";

/** Like `folderWith`, but an object is written as JSON. */
export function projectWith(files) {
  const isText = (content) => typeof content === "string" || Buffer.isBuffer(content);
  return folderWith(mapValues(files, (content) => (isText(content) ? content : JSON.stringify(content))));
}

/** Runs init, and loads what it wrote as every other command would. */
export async function initIn(files, given = {}, ask = undefined) {
  const root = projectWith(files);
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
