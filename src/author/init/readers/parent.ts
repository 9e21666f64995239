import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Reader } from "../clues.js";

const FILES = ["Procfile", "compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];

/** Their commands are written for another folder, so they are only pointed out. */
export const readParent: Reader = ({ root, read }) => {
  const above = ["..", "../.."].flatMap((folder) => FILES.map((file) => `${folder}/${file}`));
  const file = existsSync(join(root, ".git")) ? undefined : above.find((it) => read(it)?.includes(basename(root)));
  return {
    warnings: file ? [`${file} mentions this folder, and was not read. Look there for workers and variables.`] : [],
  };
};
