import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Browser, BrowserContext } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { settle } from "../../src/bridge/options.js";
import { launchBrowser } from "../support/browser.js";
import { openBridge, type Script, until } from "./support.js";

let browser: Browser;

export function useBrowser() {
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());
}

/** A browser profile of its own, in which no page may throw or break its content security policy. */
export async function openProfile(initScript?: string) {
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  context.setDefaultTimeout(60_000);
  const errors = [];
  context.on("weberror", (error) => errors.push(error.error().message));
  context.on("console", (message) => /Content Security/.test(message.text()) && errors.push(message.text()));
  if (initScript) await context.addInitScript(initScript);
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  return context;
}

export async function openTab(profile: BrowserContext, link: string) {
  const page = await profile.newPage();
  await page.goto(link);
  const [prompt, context, editor] = [/^Prompt/, /^Context/, /^Draft$/].map((name) => page.getByLabel(name));
  await prompt.waitFor();
  return {
    page,
    prompt,
    context,
    editor,
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    shows: (draft: string) => until(async () => (await editor.inputValue()) === draft),
    async texts() {
      await prompt.waitFor();
      return Promise.all([prompt, context, editor].map((field) => field.inputValue()));
    },
    /** Each row of the history as `kind: text`, newest first. */
    async rows() {
      await page.locator("#history-details").evaluate((details) => details.setAttribute("open", ""));
      await page.locator("#history-list li").first().waitFor();
      return (await page.locator("#history-list .open").allInnerTexts()).map((row) => row.replace(/,.*\n/, ": "));
    },
    async alertFor(words) {
      const alert = page.getByRole("alert").filter({ hasText: words });
      await alert.waitFor();
      return alert.innerText();
    },
  };
}

/** A cold bridge, and one tab on it with a prompt typed in. */
export async function openPanel(options = {}, initScript?: string) {
  const desk = await openBridge(options);
  const profile = await openProfile(initScript);
  const tab = await openTab(profile, desk.bridge.panelLink());
  await tab.prompt.fill("Say when it ships");
  const { historyFolder } = settle({ sources: desk.sources, state: desk.state });
  return {
    ...desk,
    ...tab,
    desk,
    profile,
    historyFolder,
    /** The text of each entry on disk. */
    stored: () =>
      (existsSync(historyFolder) ? readdirSync(historyFolder) : [])
        .filter((name) => name.endsWith(".json"))
        .map((name) => JSON.parse(readFileSync(join(historyFolder, name), "utf8")).text),
    /** Asks for a draft that the agent answers by this script. */
    async ask(script: Script, button = "Write draft") {
      rmSync(join(desk.root, "release"), { force: true });
      desk.script("draft", script);
      await tab.press(button);
    },
  };
}

/** The same, with a context, and a draft that was then edited. */
export async function openEditedPanel(options = {}, initScript?: string) {
  const panel = await openPanel(options, initScript);
  await panel.context.fill(EDITED[1]);
  await panel.press("Write draft");
  await panel.sees("Ready to edit.");
  await panel.editor.fill(EDITED[2]);
  return panel;
}

export const EDITED = ["Say when it ships", "Any news?\n\t— Zoë 👍 <b>", "Ships on Friday. Promise."];
