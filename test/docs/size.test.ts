import { expect, it } from "vitest";
import { PAGES, read } from "./pages.js";

it("keeps the manual within 26,000 words, split at white space", () => {
  const pages = PAGES.filter((page) => page === "README.md" || page.startsWith("docs/"));
  const words = pages.flatMap((page) => read(page).match(/\S+/g) ?? []);
  expect(pages).toContain("docs/figures.md");
  expect(words.length).toBeLessThanOrEqual(26_000);
});
