import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { EDITED, openEditedPanel, openPanel, openProfile, openTab, useBrowser } from "./panel-support.js";
import { until } from "./support.js";

describe.skipIf(missing("chromium"))("the panel's history", () => {
  useBrowser();

  it.each([
    ["is cancelled", { stdout: "Half a", hold: true }, "Cancelled.", "Unfinished"],
    ["is refused", { stdout: "CANNOT_DRAFT: Half a" }, "declined to write", "Refusal"],
    ["fails", { stdout: "Half a", stderr: "Broken", exit: 1 }, "The agent failed", "Unfinished"],
  ])("gives the edit as the previous text after a retry that %s", async (_, script, ending, kind) => {
    const { ask, shows, press, sees, rows } = await openEditedPanel();
    await ask(script, "Retry");
    await shows("Half a");
    if (script.hold) await press("Cancel");
    await sees(ending);
    await ask({ stdout: "Second." }, "Retry");
    await sees("Ready to edit.");
    for (const [button, text] of [
      ["Previous text", EDITED[2]],
      ["Previous text", "Ships on Friday."],
      ["Next text", EDITED[2]],
      ["Next text", "Second."],
    ]) {
      await press(button);
      await shows(text);
    }
    expect(await rows()).toEqual([
      "Agent's draft: Second.",
      `${kind}: Half a`,
      `Your edit: ${EDITED[2]}`,
      "Agent's draft: Ships on Friday.",
      `Request: ${EDITED[0]}`,
    ]);
  });

  it.each([" \n", "\x1b[0m", "CANNOT_DRAFT:"])("leaves the edit on screen when the reply is %j", async (stdout) => {
    const { ask, alertFor, texts } = await openEditedPanel();
    await ask({ stdout }, "Retry");
    await alertFor(/wrote nothing|declined/);
    expect(await texts()).toEqual(EDITED);
  });

  it("opens a new link on the edit, not on a refusal that came after it", async () => {
    const { ask, alertFor, page, stored, bridge } = await openEditedPanel();
    await ask({ stdout: "CANNOT_DRAFT: No." }, "Retry");
    await alertFor("declined");
    await until(() => stored().includes("No.") && stored().includes(EDITED[2]));
    await until(async () => (await page.locator("#saved").textContent()) === "All saved");
    expect(await (await openTab(await openProfile(), bridge.panelLink())).texts()).toEqual(EDITED);
  });

  it("keeps a request that was sent, and a long text that was typed over", async () => {
    const { page, prompt, context, texts, rows } = await openEditedPanel();
    const long = "A prompt that was never sent, and took a while to write";
    await context.fill("");
    await prompt.fill(long);
    await page.keyboard.press("Control+A");
    await page.keyboard.type("Oops");
    expect((await rows()).slice(0, 2)).toEqual(["Request: Oops", `Request: ${long}`]);
    await page.getByRole("button", { name: EDITED[0] }).click();
    expect(await texts()).toEqual(EDITED);
  });

  it("deletes a text from the disk, after asking", async () => {
    const { page, rows, stored, sees } = await openEditedPanel();
    await sees("All saved");
    await rows();
    const remove = page.getByRole("button", { name: "Delete" });
    page.once("dialog", (dialog) => dialog.dismiss());
    await remove.click();
    expect(await rows()).toHaveLength(3);
    page.once("dialog", (dialog) => dialog.accept());
    await remove.click();
    await until(async () => (await rows()).length === 2);
    expect(stored().sort()).toEqual([EDITED[0], EDITED[2]]);
  });

  it("reaches past its first page, for a reload and for the list", async () => {
    const { page, call, sees, texts, rows, press } = await openPanel();
    await sees("All saved");
    const { id: voice } = (await call("/voice")).body;
    for (const [from, hours] of [
      [0, -1],
      [110, 1],
    ]) {
      for (let n = from; n < from + 110; n++) {
        const ms = Date.now() + hours * 3_600_000 + n;
        const entry = { id: `${ms}-00000000`, kind: "draft", text: `No. ${n}`, changed_at: new Date(ms) };
        await call(`/history?voice=${voice}`, { method: "POST", body: JSON.stringify(entry) });
      }
    }
    await page.reload();
    expect(await texts()).toEqual(["Say when it ships", "", "No. 219"]);
    expect(await rows()).toHaveLength(200);
    await press("Show older");
    await sees(/^No. 0$/);
    expect(await rows()).toHaveLength(221);

    // The entries above are from an hour ahead, as after the clock has been put back.
    await press("Write draft");
    await sees("Ready to edit.");
    expect((await rows())[0]).toBe("Agent's draft: Ships on Friday.");
  });
});
