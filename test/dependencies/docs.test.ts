import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { DEPENDENCY_TYPES } from "../../src/dependencies/index.js";
import { parseConfig } from "../../src/project/config.js";
import { parseDrill } from "../../src/project/drill.js";
import { open } from "./support.js";

const [dependencies, faults] = ["dependencies", "faults"].map((page) => readFileSync(`docs/${page}.md`, "utf8"));
const examplesIn = (page: string) => [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml);
const configOf = (yaml: string) => parseConfig(Buffer.from(yaml), "firedrill.yaml");

describe("the pages on dependencies and faults", () => {
  const [first, second] = examplesIn(dependencies);

  it("list each type's fields", () => {
    for (const { name, fields } of DEPENDENCY_TYPES) {
      expect(dependencies).toContain(`| \`${name}\` | ${fields.map((field) => `\`${field}\``).join(", ")} |`);
    }
  });

  it("list each fault's types", () => {
    for (const fault of new Set(DEPENDENCY_TYPES.flatMap((type) => type.faults))) {
      const names = DEPENDENCY_TYPES.filter((type) => type.faults.includes(fault)).map(({ name }) => name);
      const cell = names.length === DEPENDENCY_TYPES.length ? "all" : names.join(", ");
      expect(faults).toMatch(new RegExp(`^\\| \`(\\{ )?${fault}\\b.* \\| ${cell} \\|$`, "m"));
    }
  });

  it("show a stub and a command that work", async () => {
    const [tax, zipper] = await Promise.all(
      configOf(first)
        .dependencies.slice(1)
        .map((entry) => open(entry)),
    );
    expect(await (await fetch(`${tax.fields.url}/rate?zone=eu`)).json()).toEqual({ rate: 0.2 });
    expect((await fetch(`${tax.fields.url}/filings/7/submit`, { method: "POST" })).status).toBe(202);
    expect(String(gunzipSync(execFileSync(String(zipper.fields.path), { input: "text" })))).toBe("text");
  });

  it("show entries and a drill that load", () => {
    expect(configOf(`version: 1\nservice: { start: node server.js }\n${second}`).dependencies).toHaveLength(4);
    const drill = parseDrill(Buffer.from(examplesIn(faults)[0]), "a.drill.yaml", configOf(first));
    expect(drill.scenarios[0].steps.map(({ kind }) => kind)).toEqual(["fault", "request", "heal", "fault", "request"]);
  });
});
