/** Pieces of a commented YAML file. */
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { writeYaml } from "../../project/write-yaml.js";
import type { Json } from "../../util/json.js";

const SCHEMAS = "node_modules/firedrill/schemas";

/** Text that cannot break out of its line. */
export function comment(text: string): string {
  return `# ${text.replace(/[\p{C}\u2028\u2029]/gu, "?")}`;
}

/** `key: value  # note`. Neither a value nor a note can break out of its line. */
export function entry(key: string, value: Json, note?: string): string {
  const text = writeYaml(value, { flow: true }).trimEnd();
  return `${key}: ${text}${note ? `  ${comment(note)}` : ""}`;
}

export function indented(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** The comment that gives editors a schema, in a project that has firedrill in `node_modules` or can put it there. */
export function schemaComment(root: string, file: string, schema: string): string[] {
  const home = [".", "..", "../..", "../../.."].find((folder) => existsSync(join(root, folder, SCHEMAS)));
  if (home === undefined && !existsSync(join(root, "package.json"))) return [];
  const up = file.split("/").slice(1).fill("..");
  return [`# yaml-language-server: $schema=${posix.join(...up, home ?? ".", SCHEMAS, `${schema}.schema.json`)}`];
}
