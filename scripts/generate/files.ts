import { readFileSync } from "node:fs";
import { acceptedSchema, configSchema, drillSchema } from "./schemas.js";
import { SECTIONS } from "./sections.js";

/** Replaces what stands between `<!-- generated: NAME -->` and `<!-- /generated -->`. */
function fill(file: string, sections: Record<string, string>): string {
  let page = readFileSync(file, "utf8");
  for (const [name, text] of Object.entries(sections)) {
    const marked = new RegExp(`(<!-- generated: ${name} -->\n).*?(<!-- /generated -->)`, "s");
    if (!marked.test(page)) throw new Error(`${file} has no markers for "${name}"`);
    page = page.replace(marked, (_, start, end) => `${start}\n${text}\n\n${end}`);
  }
  return page;
}

/** Each generated file, by its path from the top of the repository, with the text that it should have. */
export function generatedFiles(): [file: string, text: string][] {
  return [
    ["schemas/firedrill.schema.json", `${JSON.stringify(configSchema, null, 2)}\n`],
    ["schemas/drill.schema.json", `${JSON.stringify(drillSchema, null, 2)}\n`],
    ["schemas/accepted.schema.json", `${JSON.stringify(acceptedSchema, null, 2)}\n`],
    ...Object.entries(SECTIONS).map(([file, sections]): [string, string] => [file, fill(file, sections)]),
  ];
}
