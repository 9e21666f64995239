import { rmSync } from "node:fs";
import axe from "axe-core";
import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { openPanel, useBrowser } from "./panel-support.js";
import { isAlive, TOKEN, until } from "./support.js";

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

describe.skipIf(missing("chromium"))("the panel", () => {
  useBrowser();

  it("compiles, streams, edits and copies a draft from the keyboard", async () => {
    const { page, script, release, sees, editor, press, runs, root } = await openPanel();
    expect(page.url()).not.toContain("#");
    await sees("Card cold");
    script("card", { hold: true, after: `Terse. ${MARKUP}` });
    await page.keyboard.press("Tab");
    await page.keyboard.type("When does it ship?");
    await page.keyboard.press("Control+Enter");
    await sees("Compiling your voice card");
    await sees("Card compiling");
    await sees(/0:0[1-9] of 5:00/);
    release();
    await sees("Ready to edit.");
    await sees("Card warm");
    expect(runs("draft")[0].prompt).toContain("When does it ship?");
    for (const _ of ["Write draft", "Cancel", "Draft"]) await page.keyboard.press("Tab");
    await page.keyboard.press("Control+End");
    await page.keyboard.type(" Promise.");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await sees("Copied.");
    expect(await page.evaluate("navigator.clipboard.readText()")).toBe("Ships on Friday. Promise.");

    rmSync(`${root}/release`);
    script("draft", { stdout: MARKUP, hold: true, after: " and the rest" });
    await press("Retry");
    await until(async () => (await editor.inputValue()) === MARKUP);
    release();
    await sees("Ready to edit.");
    expect(await editor.inputValue()).toBe(`${MARKUP} and the rest`);
    await page.getByText("Read the card").click();
    await sees(`Terse. ${MARKUP}`);
    expect(await page.locator("main img, main b").count()).toBe(0);
    await press("Previous text");
    expect(await editor.inputValue()).toBe("Ships on Friday. Promise.");
  });

  it("cancels with Escape, which ends the agent", async () => {
    const { page, script, press, runs, sees } = await openPanel();
    script("draft", { hold: true });
    await press("Write draft");
    const { pid } = await until(() => runs("draft")[0]);
    await page.keyboard.press("Escape");
    await sees("Cancelled.");
    await until(() => !isAlive(pid));
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  it("gives a 400, 422, 502 and 503 each its own words and next step", async () => {
    const { page, script, press, alertFor, editor, agentPath, bridge } = await openPanel();
    await page.getByLabel("Prompt").fill("");
    await press("Write draft");
    expect(await alertFor("prompt")).toMatch(/^The prompt is empty\s+Say in Prompt what to write.$/);

    await page.getByLabel("Prompt").fill("Again");
    script("draft", { stdout: `CANNOT_DRAFT: ${MARKUP}` });
    await press("Write draft");
    expect(await alertFor("declined")).toMatch(/declined.*reword the prompt/s);
    expect(await editor.inputValue()).toBe(MARKUP);
    await editor.fill("My own words");

    script("draft", { stderr: `Out of memory ${MARKUP}`, exit: 1 });
    await press("Retry");
    expect(await alertFor("agent failed")).toMatch(/exited with code 1.*Out of memory <img.*try again/s);
    expect(await page.locator("main img, main b").count()).toBe(0);

    rmSync(agentPath);
    await press("Retry");
    expect(await alertFor("not installed")).toMatch(/not installed.*--agent-command/s);

    await bridge.close();
    await press("Retry");
    expect(await alertFor("not answering")).toContain("Start firedrill bridge again");
    expect(await editor.inputValue()).toBe("My own words");
  });

  it.each([
    ["card", { compileBudgetMs: 300 }, /compile budget of 0.3 s.*--compile-budget/s],
    ["draft", { requestBudgetMs: 300 }, /request budget of 0.3 s.*--request-budget/s],
  ])("names the budget in a 504 from the %s", async (kind, options, words) => {
    const { script, press, alertFor } = await openPanel(options);
    script(kind, { hold: true });
    await press("Write draft");
    expect(await alertFor("took too long")).toMatch(words);
  });

  it("asks for the token on a 401, and keeps what was typed", async () => {
    const { page, press, alertFor, sees } = await openPanel();
    await page.evaluate("sessionStorage.clear()");
    await press("Write draft");
    await alertFor("needs its token");
    await sees("Press Enter in the bridge's terminal");
    await until(() => page.evaluate("document.activeElement.id === 'token'"));
    await page.keyboard.type("wrong\n");
    await alertFor("does not accept this token");
    await page.keyboard.type(`${TOKEN}\n`);
    await page.getByLabel("Token", { exact: true }).waitFor({ state: "hidden" });
    await press("Retry");
    await sees("Ready to edit.");
    expect(await page.getByLabel("Prompt").inputValue()).toBe("Say when it ships");
  });

  it("passes axe in light and dark, with a draft, a failure and the locked screen", async () => {
    const { page, script, press, sees, alertFor } = await openPanel();
    await page.evaluate(axe.source);
    const expectAccessible = async () => {
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        const { violations } = await page.evaluate("axe.run()");
        expect(violations.map(({ id, nodes }) => `${id} ${nodes.map(({ target }) => target)}`)).toEqual([]);
      }
    };
    script("draft", { stdout: "I can't help with that." });
    await press("Write draft");
    await alertFor("declined");
    await sees("Card warm");
    await expectAccessible();
    script("draft", { stderr: "Broken\n".repeat(46), exit: 1 });
    await page.getByText("History", { exact: true }).click();
    await press("Retry");
    await alertFor("agent failed");
    await expectAccessible();
    await page.evaluate("sessionStorage.clear()");
    await press("Retry");
    await alertFor("needs its token");
    await page.getByLabel("Prompt").fill("Typed while locked");
    await sees("is not saved");
    await expectAccessible();
  });
});
