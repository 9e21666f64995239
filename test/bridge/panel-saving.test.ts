import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { missing } from "../support/needs.js";
import { EDITED, openEditedPanel, openPanel, openProfile, openTab, useBrowser } from "./panel-support.js";
import { makeDesk, openBridge, until } from "./support.js";

const BLOCKED = `for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });
}`;
const FULL = `for (let size = 2 ** 22; size >= 1; size /= 2) {
  try { for (let n = 0; ; n++) localStorage.setItem(size + "." + n, "x".repeat(size)); } catch {}
}`;

/** Tries to close the tab, and stays if the browser asks. */
async function asksBeforeClosing(page) {
  const asked = once(page, "dialog").then(([dialog]) => dialog.dismiss().then(() => true));
  const closed = once(page, "close").then(() => false);
  await page.close({ runBeforeUnload: true });
  return Promise.race([asked, closed]);
}

describe.skipIf(missing("chromium"))("the panel's writing", () => {
  useBrowser();

  it("outlives a reload at once after a key, and Retry then works", async () => {
    const { page, texts, ask, shows } = await openEditedPanel();
    await page.reload();
    expect(await texts()).toEqual(EDITED);
    await ask({ stdout: "Second." }, "Retry");
    await shows("Second.");
  });

  it("stays cleared once it is cleared", async () => {
    const { page, texts, context, editor } = await openEditedPanel();
    for (const field of [context, editor]) await field.fill("");
    await page.reload();
    expect(await texts()).toEqual([EDITED[0], "", ""]);
  });

  it("leaves the browser's storage once the bridge has it, and lets the tab close", async () => {
    const { page, sees, stored } = await openEditedPanel();
    await sees("All saved");
    expect(stored()).toContain(EDITED[2]);
    expect(await page.evaluate("localStorage.length")).toBe(0);
    expect(await asksBeforeClosing(page)).toBe(false);
  });

  it("is in the open tab and in a new link's after a restart, with what was typed meanwhile", async () => {
    const { bridge, desk, sees, editor, ask, shows, press, stored } = await openEditedPanel();
    await bridge.close();
    await editor.fill("Typed with no bridge");
    await sees("This browser holds it");
    const restarted = (await openBridge({}, desk)).bridge;
    await until(() => stored().includes("Typed with no bridge"));
    const other = await openTab(await openProfile(), restarted.panelLink());
    expect(await other.texts()).toEqual([EDITED[0], EDITED[1], "Typed with no bridge"]);
    await ask({ stdout: "Second." }, "Retry");
    await shows("Second.");
    await press("Previous text");
    await shows("Typed with no bridge");
  });

  it("is in the new link's tab when the old port is taken", async () => {
    const { bridge, desk, sees, profile } = await openEditedPanel();
    await sees("All saved");
    await bridge.close();
    const squatter = createServer((socket) => socket.destroy()).listen(Number(new URL(bridge.url).port), "127.0.0.1");
    onTestFinished(() => void squatter.close());
    await once(squatter, "listening");
    const moved = (await openBridge({}, desk)).bridge;
    expect(moved.url).not.toBe(bridge.url);
    expect(await (await openTab(profile, moved.panelLink())).texts()).toEqual(EDITED);
  });

  it("outlives a tab that was closed while the bridge was stopped", async () => {
    const { bridge, desk, page, context, sees, profile, stored } = await openEditedPanel();
    await bridge.close();
    await context.fill("Never sent");
    await sees("is not saved");
    expect(await asksBeforeClosing(page)).toBe(true);
    await page.close();
    const tab = await openTab(profile, (await openBridge({}, desk)).bridge.panelLink());
    expect(await tab.texts()).toEqual([EDITED[0], "Never sent", EDITED[2]]);
    await tab.sees("All saved");
    expect(stored()).toContain(EDITED[2]);
  });

  it("outlives a tab that was closed in the middle of a stream", async () => {
    const { page, ask, shows, profile, bridge } = await openEditedPanel();
    await ask({ stdout: "Half a", hold: true }, "Retry");
    await shows("Half a");
    await page.close();
    const tab = await openTab(profile, bridge.panelLink());
    await tab.shows("Half a");
    expect(await tab.page.locator("#draft-kind").innerText()).toBe("unfinished");
    await tab.press("Previous text");
    expect(await tab.texts()).toEqual(EDITED);
  });

  it("is kept apart for two tabs, and each finds its own after a reload", async () => {
    const first = await openEditedPanel();
    const second = await openTab(first.profile, first.bridge.panelLink());
    expect(await second.texts()).toEqual(EDITED);
    await second.prompt.fill("Second prompt");
    await second.editor.fill("Second edit");
    await first.editor.fill("First edit");
    for (const { page } of [first, second]) await page.reload();
    expect(await first.texts()).toEqual([EDITED[0], EDITED[1], "First edit"]);
    expect(await second.texts()).toEqual(["Second prompt", EDITED[1], "Second edit"]);
    expect(await second.rows()).toEqual(expect.arrayContaining(["Your edit: First edit", "Your edit: Second edit"]));
  });

  it("stays on screen, with the keyboard, when the bridge comes back with a new token", async () => {
    const { bridge, desk, page, editor, alertFor, texts, stored } = await openEditedPanel();
    await bridge.close();
    await editor.press("Control+Enter");
    await alertFor("not answering");
    const restarted = (await openBridge({ token: "another-token" }, desk)).bridge;
    await alertFor("does not accept this token");
    expect(await page.getByRole("alert").count()).toBe(1);
    await page.keyboard.type(" Really.");
    expect(await editor.isVisible()).toBe(true);
    await page.goto(restarted.panelLink());
    await until(() => stored().includes(`${EDITED[2]} Really.`));
    expect(await texts()).toEqual([EDITED[0], EDITED[1], `${EDITED[2]} Really.`]);
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  it("is not mixed with that of other sources on the same port", async () => {
    const { bridge, desk, state, editor, press, alertFor, sees, profile, stored } = await openEditedPanel();
    await bridge.close();
    const port = Number(new URL(bridge.url).port);
    const other = await openBridge({ port, state }, makeDesk());
    await editor.fill("For the first voice");
    await sees("Bridge serves other sources");
    await press("Retry");
    expect(await alertFor("other sources")).toContain(other.sources);
    expect(other.runs()).toEqual([]);
    const tab = await openTab(profile, other.bridge.panelLink());
    expect(await tab.texts()).toEqual(["", "", ""]);
    await tab.page.close();
    await other.bridge.close();
    await openBridge({}, desk);
    await until(() => stored().includes("For the first voice"));
  });

  it.each([
    ["blocked", BLOCKED],
    ["full", FULL],
  ])("is saved when the browser's storage is %s, and warns when nothing can hold it", async (_, script) => {
    const { bridge, sees, profile } = await openEditedPanel({}, script);
    await sees("All saved");
    const tab = await openTab(profile, bridge.panelLink());
    expect(await tab.texts()).toEqual(EDITED);
    await bridge.close();
    await tab.editor.press("x");
    await tab.sees("copy it before you close or reload");
    expect(await asksBeforeClosing(tab.page)).toBe(true);
  });

  it("waits in the browser while the bridge cannot write it", async () => {
    const { historyFolder, page, sees, editor, texts, stored } = await openEditedPanel();
    await sees("All saved");
    rmSync(historyFolder, { recursive: true });
    writeFileSync(historyFolder, "");
    await editor.fill("No room for this");
    await sees("The text could not be saved (EEXIST)");
    await page.reload();
    expect((await texts())[2]).toBe("No room for this");
    rmSync(historyFolder);
    await sees("All saved");
    expect(stored()).toContain("No room for this");
  });

  it("is kept when it is too long to send", async () => {
    const { page, context, press, alertFor, sees } = await openPanel();
    await context.evaluate((field) => {
      field.style.display = "none";
      field.value = "A line of a long log.\n".repeat(120_000);
      field.dispatchEvent(new Event("input"));
    });
    await press("Write draft");
    await alertFor("more than 2 MiB");
    await sees("All saved");
    await page.reload();
    await sees("Card cold");
    expect(await context.evaluate((field) => field.value.length)).toBe(2_640_000);
  });
});
