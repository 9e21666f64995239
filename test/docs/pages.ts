/** The manual's pages, as the tests read them. Paths are from the top of the repository. */
import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";

export const PAGES = globSync(["*.md", "docs/*.md", "examples/**/README.md"], { ignore: ["**/node_modules"] }).sort();

const FENCED = /^```(\w*)\n(.*?)^```$/gms;

export function read(file: string) {
  return readFileSync(file, "utf8");
}

export function blocksOf(page: string) {
  return [...read(page).matchAll(FENCED)].map(([, language, text]) => ({ language, text }));
}

export function proseOf(page: string) {
  return read(page).replace(FENCED, "");
}

/** The YAML blocks that are a whole config or a whole drill, told by their top-level keys. */
export function filesOf(page: string) {
  const yaml = blocksOf(page).flatMap(({ language, text }) => (/^ya?ml$/.test(language) ? text : []));
  return {
    configs: yaml.filter((text) => /^service:/m.test(text) && /\bstart:/.test(text)),
    drills: yaml.filter((text) => /^(scenarios|budgets):/m.test(text)),
  };
}

/** The lines of `excerpt` that start no line of `text`, in order. A line may go on, as with a time. */
export function linesMissing(excerpt: string, text: string) {
  const lines = text.split("\n");
  let from = 0;
  return excerpt.split("\n").filter((wanted) => {
    if (wanted === "") return false;
    const index = lines.findIndex((line, position) => position >= from && line.startsWith(wanted));
    if (index >= 0) from = index + 1;
    return index < 0;
  });
}
