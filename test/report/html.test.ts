import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Report } from "../../src/model/report.js";
import { renderHtml } from "../../src/report/html.js";
import { launchBrowser } from "../support/browser.js";
import { Sandbox } from "../support/cli.js";
import { folderWith } from "../support/folder.js";
import { missing } from "../support/needs.js";
import {
  failedAudit,
  failedExplore,
  failedVerify,
  finding,
  HOSTILE,
  REPLAY,
  report,
  reportSaying,
} from "./fixtures.js";
import { LYING } from "./project.js";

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
      "db down 200 3ms ✗ 200 3ms 500 3ms 500 3ms ✗ failed ready-lies",
      "hang 200 3ms ✗ 200 3ms timeout timeout ✗ failed ready-lies",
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
    await page.locator("#explored").getByRole("link", { name: "no-deadline" }).click();
    expect(await reached.innerText()).toContain("while a call to db hangs");
    await page.locator("#explored").getByRole("link", { name: "lost-write" }).last().click();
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
        /^3.010 GET \/health\/ready ✗ 200 2ms ✗ differs .* - status: 503 \+ status: 200 .*\{"db":"ok"\}/,
      ),
      "3.015 GET /orders reset",
      "3.100 heal db line 10",
    ]);
  });

  test("marks a ready that lies, and not the same answer where it is true", async () => {
    const { page } = await show(await new Sandbox(LYING).report(["audit", "--fault", "down"]));
    expect(squeeze(await page.locator("#audit td[data-title]").allInnerTexts())).toEqual([
      expect.stringMatching(/^✗ 200 /),
      expect.stringMatching(/^502 /),
    ]);
    const events = page.locator(".scenario", { hasText: "tax is down" }).locator("li:not(.log)");
    const texts = squeeze(await events.allInnerTexts());
    const [fault, heal] = ["fault", "heal"].map((kind) => texts.findIndex((text) => text.includes(` ${kind} `)));
    const marked = texts.filter((text) => text.includes("✗"));
    expect(marked).toEqual([expect.stringMatching(/GET \/ready ✗ 200 \S+ ✗ ready-lies/)]);
    expect(texts.slice(fault, heal)).toContain(marked[0]);
    expect(texts.slice(0, fault).join()).toContain("GET /ready 200");
    const colours = await page.evaluate(`[".timeline .wrong", "#audit .wrong", "h1"].map((selector, index) =>
      getComputedStyle(document.querySelector(selector))[index < 2 ? "backgroundColor" : "color"])`);
    expect(colours).toEqual(Array(3).fill("rgb(176, 34, 28)"));
  });

  test("marks in each cell the answer that its rule judged, a known one too", async () => {
    const inCell = (name: string) => ({ scenario: `firedrill.yaml#${name}` });
    const { page } = await show({
      ...failedAudit,
      findings: [
        finding("live-coupled", inCell("db down")),
        finding("no-deadline", { ...inCell("db hang"), route: "POST /orders", severity: "warning" }),
        finding("crash", inCell("pricing down")),
      ],
      known: [{ ...finding("ready-lies", inCell("db reject-new")), reason: "Later" }],
    });
    const marked = await page
      .locator("td:has(.wrong)")
      .evaluateAll((cells) =>
        cells.map((cell) => `${cell.parentElement.rowIndex} ${cell.dataset.title} ${cell.textContent}`),
      );
    expect(squeeze(marked)).toEqual(["1 live ✗ 200 3ms", "2 POST /orders ! timeout", "3 ready ! 200 3ms"]);
  });

  test("links from the top to each finding, and to the rest of many", async () => {
    const findings = Array.from({ length: 11 }, (_, index) => finding("mismatch", { message: `Number ${index}.` }));
    const { page } = await show({ ...failedAudit, findings: [finding("ready-pooled"), ...findings] });
    const links = page.locator("header").getByRole("link");
    expect(await links.count()).toBe(9);
    for (const [name, reached] of [
      ["Number 2.", "Number 2."],
      ["4 more findings", "Number 8."],
    ]) {
      await links.filter({ hasText: name }).click();
      expect(await page.locator(".finding:has(:target)").innerText()).toContain(reached);
    }
    expect(await (await show(report())).page.locator("nav").count()).toBe(0);
  });

  test("highlights a change, and what is in it stays text", async () => {
    const diff = ["- $.a: …one ⟦two⟧ three…", "+ $.a: …one ⟦<b>2</b>⟧ three ⟦ four…"];
    const { page } = await show(report({ exitCode: 1, findings: [finding("mismatch", { diff })] }));
    expect(await page.locator("mark").allInnerTexts()).toEqual(["⟦two⟧", "⟦<b>2</b>⟧"]);
    expect((await page.locator(".diff pre").textContent()).trimEnd()).toBe(diff.join("\n"));
  });

  test.each([320, 390])("has every answer and verdict of the matrix in view at %i px", async (width) => {
    const matrix = failedAudit.matrix.map((cell) => ({
      ...cell,
      traffic: cell.traffic.map((answer) => ({ ...answer, request: `${answer.request}/${"long".repeat(20)}` })),
    }));
    const { page } = await show({ ...failedAudit, matrix }, { viewport: { width, height: 800 } });
    const shown = await page.locator("#audit :is(.answer, .badge)").evaluateAll((all) =>
      all.map((each) => ({
        right: each.getBoundingClientRect().right,
        title: getComputedStyle(each.closest("td"), "::before").content,
      })),
    );
    expect(shown).toHaveLength(26);
    expect(Math.max(...shown.map(({ right }) => right))).toBeLessThan(width);
    expect(shown.slice(0, 2).map(({ title }) => title)).toEqual(['"live"', '"ready"']);
  });

  test("has every way of failing a call in view on a phone", async () => {
    const { page } = await show(failedExplore, { viewport: { width: 390, height: 800 } });
    const rights = await page
      .locator("#explored :is(.badge, th)")
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().right));
    expect(rights.length).toBeGreaterThan(17);
    expect(Math.max(...rights)).toBeLessThan(390);
  });

  test("keeps a race's two columns apart on a phone", async () => {
    const detail = [
      "  db: SELECT FROM coupons │",
      "                          │ db: SELECT FROM coupons",
      "✗ db: UPDATE coupons      │",
    ];
    const race = finding("race", { detail, diff: ["- db.coupons changed"] });
    const { page } = await show(report({ exitCode: 1, findings: [race] }), { viewport: { width: 390, height: 800 } });
    const drawn = await page.locator(".columns").evaluate((pre) => ({
      lines: Math.floor(pre.clientHeight / Number.parseFloat(getComputedStyle(pre).lineHeight)),
      pageWidth: document.documentElement.scrollWidth,
    }));
    expect(drawn).toEqual({ lines: 3, pageWidth: 390 });
    expect(await page.locator(".diff").innerText()).toContain("one after the other");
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
