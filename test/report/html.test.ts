import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Report } from "../../src/model/report.js";
import { renderHtml } from "../../src/report/html.js";
import { launchBrowser } from "../support/browser.js";
import { folderWith } from "../support/folder.js";
import { missing } from "../support/needs.js";
import { failedAudit, failedExplore, failedVerify, HOSTILE, REPLAY, reportSaying } from "./fixtures.js";

describe.skipIf(missing("chromium"))("the HTML page", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function open(html: string, options: BrowserContextOptions = {}) {
    const page = await browser.newPage(options);
    onTestFinished(() => page.close());
    const url = pathToFileURL(join(folderWith({ "report.html": html }), "report.html")).href;
    const noise: string[] = [];
    page.on("request", (request) => request.url() !== url && noise.push(request.url()));
    page.on("console", (message) => noise.push(message.text()));
    await page.goto(url);
    return { page, noise };
  }
  const show = (report: Report, options?: BrowserContextOptions) => open(renderHtml(report), options);
  const squeeze = (texts: string[]) => texts.map((text) => text.replace(/\s+/g, " ").trim());

  test("shows the matrix, and a verdict leads to its scenario", async () => {
    const { page, noise } = await show(failedAudit);
    const rows = squeeze(await page.locator("#audit tr").allInnerTexts());
    expect(rows.slice(0, 3)).toEqual([
      "Dependency Fault live ready GET /orders POST /orders Verdict",
      "db down 200 3ms 200 3ms 500 3ms 500 3ms ✗ failed ready-lies",
      "hang 200 3ms 200 3ms timeout timeout ✗ failed ready-lies",
    ]);
    await page.getByRole("link", { name: "honest" }).click();
    await page.locator("details[open]", { hasText: "pricing down" }).waitFor();
    expect(noise).toEqual([]);
  });

  test("draws each call against the ways of failing, and a cell leads to its finding and its replay", async () => {
    const { page, noise } = await show(failedExplore);
    const rows = squeeze(await page.locator("#explored tbody tr").allInnerTexts());
    expect(rows.slice(1, 3)).toEqual([
      "db INSERT INTO ledger ✗ lost-write 201 ✗ lost-write 201 ✓ passed 503, then 201",
      "db INSERT INTO ledger #2 ✓ passed 503, then 201 ✓ passed 503, then 201 ! undecided It did not happen again.",
    ]);
    const reached = page.locator(".finding:has(:target)");
    await page.getByRole("link", { name: "no-deadline" }).click();
    expect(await reached.innerText()).toContain("while a call to db hangs");
    await page.getByRole("link", { name: "lost-write" }).last().click();
    await reached.getByText("A drill that shows it again").click();
    expect(await reached.locator(".replay").innerText()).toBe(REPLAY);
    expect(noise).toEqual([]);
  });

  test("puts exchanges, faults and the log on one timeline, with the diff open", async () => {
    const { page } = await show(failedVerify);
    expect(squeeze(await page.locator(".timeline > li").allInnerTexts())).toEqual([
      "−0.012 listening on 4100",
      "0.002 GET /health/ready 200 4ms line 5",
      "0.008 fault db down line 7",
      "0.010 error pool: Connection terminated unexpectedly",
      expect.stringMatching(
        /^3.010 GET \/health\/ready 200 2ms ✗ differs .* - status: 503 \+ status: 200 .*\{"db":"ok"\}/,
      ),
      "3.015 GET /orders reset",
      "3.100 heal db line 10",
    ]);
  });

  test("draws each sample on its side of the limit, and lists what no drill reached", async () => {
    const { page } = await show(failedVerify);
    const past = await page
      .locator(".chart")
      .first()
      .evaluate((chart) => {
        const middle = (shape) => shape.getBBox().x + shape.getBBox().width / 2;
        return [...chart.querySelectorAll("circle")].map((dot) => middle(dot) > middle(chart.querySelector(".limit")));
      });
    expect(past).toEqual([false, false, false, true, true]);
    expect(await page.locator("#coverage .missed").allInnerTexts()).toEqual(["400", "503", "204", "4XX"]);
  });

  test("users' text makes no element and no request", async () => {
    const tagsOf = ({ page }) =>
      page.evaluate(() => [...document.querySelectorAll("*:not(.diff span)")].map((each) => each.tagName));
    const hostile = await show(reportSaying(HOSTILE));
    expect(await tagsOf(hostile)).toEqual(await tagsOf(await show(reportSaying("harmless"))));
    expect(await hostile.page.locator("#notes").innerText()).toContain('<img src=x onerror="alert(1)">');
    expect(hostile.noise).toEqual([]);
  });

  test("its policy would stop a script that got in", async () => {
    const { page, noise } = await open(
      renderHtml(failedVerify).replace("<main>", "<script>document.title='ran'</script><main>"),
    );
    expect(await page.title()).toBe("Failed · firedrill verify");
    await expect.poll(() => noise.join()).toContain("Content Security Policy");
  });

  test.each([
    ["light", "rgb(246, 245, 242)", 1200],
    ["dark", "rgb(18, 19, 22)", 375],
  ] as const)("is legible in %s, and fits the window", async (colorScheme, background, width) => {
    const { page } = await show(
      {
        ...failedVerify,
        matrix: failedAudit.matrix,
        explored: failedExplore.explored,
        findings: [...failedVerify.findings, ...failedExplore.findings],
      },
      { colorScheme, viewport: { width, height: 800 } },
    );
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe(background);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    await page.evaluate(axe.source);
    expect(
      await page.evaluate("axe.run().then(({ violations }) => violations.map(({ id, nodes }) => [id, nodes[0].html]))"),
    ).toEqual([]);
  });
});
