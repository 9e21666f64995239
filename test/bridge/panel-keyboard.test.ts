import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { EDITED, openEditedPanel, openPanel, openProfile, useBrowser } from "./panel-support.js";
import { until } from "./support.js";

describe.skipIf(missing("chromium"))("the panel's keyboard", () => {
  useBrowser();

  it.each([
    ["finishes", { after: "Done." }, "Ready to edit.", "Done."],
    ["is refused", { after: "CANNOT_DRAFT: No." }, "declined to write", "No."],
    ["fails", { exit: 1 }, "The agent failed", ""],
  ])("stays in Context when a draft %s", async (_, script, ending, draft) => {
    const { page, ask, context, release, sees, texts } = await openPanel();
    await ask({ hold: true, ...script });
    await context.pressSequentially("One half");
    release();
    await sees(ending);
    await page.keyboard.type(", and the other");
    expect(await texts()).toEqual(["Say when it ships", "One half, and the other", draft]);
  });

  it.each([
    ["before its first word", "", EDITED[2]],
    ["as it streams", "Second", "Second"],
  ])("stays in a draft that is edited %s, and the new one waits", async (_, stdout, onScreen) => {
    const { page, ask, editor, release, sees, shows, press, runs } = await openEditedPanel();
    await ask({ stdout, hold: true, after: " thoughts." }, "Retry");
    await until(() => runs("draft")[1]);
    await shows(onScreen);
    await editor.press("Control+End");
    await page.keyboard.type(" Mine");
    release();
    await sees("The new draft is ready.");
    await page.keyboard.type(" too.");
    expect(await editor.inputValue()).toBe(`${onScreen} Mine too.`);
    await press("Show new draft");
    expect(await editor.inputValue()).toBe(`${stdout} thoughts.`.trim());
  });

  it.each(["Write draft", "Retry", "Rebuild card"])("asks once when %s is pressed twice", async (name) => {
    const { page, script, release, sees, runs } = await openEditedPanel();
    for (const kind of ["card", "draft"]) script(kind, { hold: true, after: "Done." });
    await page.getByRole("button", { name }).focus();
    for (const key of ["Enter", "Enter", "Space"]) await page.keyboard.press(key);
    release();
    await sees(/Ready to edit|is rebuilt/);
    expect(runs()).toHaveLength(3);
  });

  it.each([[["Enter"]], [["Control", "Enter"]]])("asks once when %j is held down", async (keys) => {
    const { page, sees, texts } = await openPanel();
    await page.getByRole("button", { name: "Write draft" }).focus();
    for (const key of keys) await page.keyboard.down(key);
    await sees("Ready to edit.");
    await page.evaluate("window.fetch = () => new Promise(() => {})");
    await page.keyboard.down("Enter");
    expect(await page.locator("#status").innerText()).toBe("Ready to edit.");
    expect(await texts()).toEqual(["Say when it ships", "", "Ships on Friday."]);
  });

  it("leaves Escape and an unfinished word to an input method", async () => {
    const { page, profile, ask, context, release, sees, texts } = await openPanel();
    await ask({ hold: true, after: "Done." });
    await context.focus();
    const input = await profile.newCDPSession(page);
    await input.send("Input.imeSetComposition", { text: "きん", selectionStart: 2, selectionEnd: 2 });
    await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Escape", windowsVirtualKeyCode: 229 });
    release();
    await sees("Ready to edit.");
    await input.send("Input.insertText", { text: "金曜日" });
    await page.reload();
    expect(await texts()).toEqual(["Say when it ships", "金曜日", "Done."]);
  });

  it.each(["used", "wrong"])("is not locked out of an open tab by a %s link", async (kind) => {
    const { page, bridge, call, texts, ask, shows } = await openEditedPanel();
    const used = bridge.panelLink();
    await call("/session", { method: "POST", body: JSON.stringify({ code: used.split("=")[1] }) });
    const link = kind === "used" ? used : `${bridge.url}/#token=wrong`;
    for (const loadsAnew of [false, true]) {
      if (loadsAnew) await page.goto("about:blank");
      await Promise.all([page.waitForResponse((response) => response.status() === 401), page.goto(link)]);
      await ask({ stdout: `Anew: ${loadsAnew}` }, "Retry");
      await shows(`Anew: ${loadsAnew}`);
      expect(await page.getByRole("alert").count()).toBe(0);
    }
    expect((await texts()).slice(0, 2)).toEqual(EDITED.slice(0, 2));

    const stranger = await (await openProfile()).newPage();
    await stranger.goto(link);
    await stranger.getByText(kind === "used" ? "This link has been used" : "is not this bridge's").waitFor();
    expect(await stranger.locator("#prompt").inputValue()).toBe("");
    expect(await stranger.locator("#desk").isHidden()).toBe(true);
  });
});
