import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { RULES } from "../../src/core/rules.js";
import { parseConfig } from "../../src/project/config.js";
import { parseDrill } from "../../src/project/drill.js";
import { filesOf, PAGES, proseOf, read } from "./pages.js";

/** As GitHub makes them. */
function anchorsOf(page: string) {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function resolves(page: string, link: string) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

it("has no link that leads nowhere", () => {
  const links = PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => ({ page, link })),
  );
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter(({ page, link }) => !resolves(page, link))).toEqual([]);
});

it("lists every page in the README", () => {
  expect(readdirSync("docs").filter((page) => !read("README.md").includes(`(docs/${page})`))).toEqual([]);
});

it("lists every rule under its level", () => {
  const headings = { error: "Errors", warning: "Warnings", off: "Off by default" };
  const sections = read("docs/rules.md").split(/^## /m);
  const isListed = ([id, { level, when }]) =>
    sections.some((text) => text.startsWith(`${headings[level]}\n`) && text.includes(`\`${id}\`: ${when}`));
  expect(Object.entries(RULES).filter((rule) => !isListed(rule))).toEqual([]);
});

describe("a whole file in the manual", () => {
  const configOf = (text: string) => parseConfig(Buffer.from(text), "firedrill.yaml");
  const each = (kind: string) => PAGES.flatMap((page) => filesOf(page)[kind].map((text) => [page, text]));

  /** For a page that shows a drill and no config: the names that the manual uses throughout. */
  const USUAL = `service: { start: node server.js }
dependencies:
  db: { type: postgres }
  cache: { type: redis }
  pricing: { type: http, start: node pricing.js }
  tax: { type: http, start: node tax.js }
  zipper: { type: command, run: gzip }
before: [{ request: POST /sessions, capture: { token: $.token } }]`;

  it.each(each("configs"))("loads as a config, in %s", (_, text) => {
    expect(configOf(text).service.start).not.toBe("");
  });

  it.each(each("drills"))("loads as a drill, in %s", (page, text) => {
    const { scenarios, budgets } = parseDrill(
      Buffer.from(text),
      "a.drill.yaml",
      configOf(filesOf(page).configs[0] ?? USUAL),
    );
    expect(scenarios.length + budgets.length).toBeGreaterThan(0);
  });
});

describe("ARCHITECTURE.md", () => {
  it("has a row for every folder", () => {
    const rows = [...read("ARCHITECTURE.md").matchAll(/^\| `(\w+)` \|.*\|.*\|$/gm)].map(([, folder]) => folder);
    expect(rows.sort()).toEqual(readdirSync("src").filter((name) => !name.includes(".")));
  });

  it("and CONTRIBUTING.md name files that exist", () => {
    const text = read("ARCHITECTURE.md") + read("CONTRIBUTING.md");
    const paths = [...text.matchAll(/`([\w.-]+\/[\w./-]*)`/g)].map(([, path]) => path);
    expect(paths.length).toBeGreaterThan(10);
    expect(paths.filter((path) => !["", "src", "src/engine"].some((top) => existsSync(join(top, path))))).toEqual([]);
  });
});
