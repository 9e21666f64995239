import { describe, expect, it } from "vitest";
import { readable, readableSoFar } from "../../src/bridge/panel/browser/readable.js";
import { missing } from "../support/needs.js";
import { openEditedPanel, openPanel, useBrowser } from "./panel-support.js";
import { openBridge } from "./support.js";

const chipsOf = (page) => page.locator(".chip:visible").allInnerTexts();

describe.skipIf(missing("chromium"))("the panel's status", () => {
  useBrowser();

  it("says that the bridge has stopped, unasked, and that it is back", async () => {
    const { page, bridge, desk, sees, press, alertFor } = await openEditedPanel();
    await sees("Card warm");
    await bridge.close();
    await sees("Bridge not answering");
    expect(await chipsOf(page)).toEqual(["Bridge not answering"]);
    await press("Retry");
    await alertFor("not answering");
    await openBridge({}, desk);
    await page.getByRole("alert").waitFor({ state: "hidden" });
    expect(await chipsOf(page)).toEqual(["model", "Card warm"]);
  });

  it("does not show an agent that is logged out in green", async () => {
    const { page, ask, sees } = await openPanel();
    await ask({ stderr: "Not logged in", exit: 1 });
    await sees("model is not logged in");
    expect(await page.locator("#agent").getAttribute("data-state")).toBe("failing");
    await ask({ stdout: "Back." });
    await sees(/^model$/);
  });

  it("takes back Copied when the text changes", async () => {
    const { page, press, sees, editor } = await openEditedPanel();
    for (const change of [() => editor.press("x"), () => press("Previous text")]) {
      await press("Copy");
      await sees("Copied.");
      await change();
      expect(await page.locator("#status").innerText()).toBe("");
    }
  });

  it("retries a rebuild only while its failure is shown, and otherwise the draft", async () => {
    const { press, sees, script, runs, alertFor } = await openEditedPanel();
    script("card", { exit: 1 });
    await press("Rebuild card");
    await alertFor("The agent failed");
    script("card", { stdout: "Drier." });
    await press("Retry");
    await sees("is rebuilt");
    await press("Retry");
    await sees("Ready to edit.");
    expect(runs().map(({ kind }) => kind)).toEqual(["card", "draft", "card", "card", "draft"]);
  });

  it.each([1280, 390, 320])("keeps a long error, and all else, inside its card at %i px", async (width) => {
    const { page, ask, alertFor, rows, editor } = await openEditedPanel();
    await page.setViewportSize({ width, height: 640 });
    await editor.fill("W".repeat(300));
    const lines = Array.from({ length: 46 }, (_, n) => `line ${n + 1}`);
    await ask({ stderr: `${"x".repeat(400)}\n${lines.join("\n")}`, exit: 1 });
    expect(await alertFor("The agent failed")).toContain(lines.join("\n"));
    await rows();
    const spilling = await page
      .locator("html, .sheet:visible, #problem")
      .evaluateAll((boxes) =>
        boxes
          .filter((box) => box.scrollWidth > box.clientWidth || (box.id && box.scrollHeight > box.clientHeight))
          .map((box) => box.id || box.tagName),
      );
    expect(spilling).toEqual([]);
    expect((await page.locator("#problem").boundingBox()).height).toBeLessThan(400);
  });

  it("shows no colour code, mark or error code, as a refusal streams or after it", async () => {
    const { page, ask, shows, release, alertFor, editor } = await openPanel();
    await ask({ stdout: "\x1b[1;31mHm.\x1b[0m\nCANNOT_DR", hold: true, after: "AFT: It would deceive.\x1b[0m" });
    await shows("Hm.\n");
    release();
    await alertFor("declined");
    expect(await editor.inputValue()).toBe("Hm.\nIt would deceive.");
    expect(await page.locator("body").innerText()).not.toMatch(/CANNOT|422|draft_refused/);
  });

  it("tells an empty reply from a refusal before the first card exists", async () => {
    const { script, press, alertFor } = await openPanel();
    script("card", {});
    await press("Write draft");
    const empty = await alertFor("wrote nothing for the voice card");
    script("card", { stdout: "\x1b[31mCANNOT_DRAFT: These are another's letters.\x1b[0m" });
    await press("Retry");
    const refused = (await alertFor("declined to write the voice card")).split(/\n+/);
    expect(refused).toContain("These are another's letters.");
    expect(refused.filter((line) => empty.includes(line))).toEqual([]);
  });
});

describe("an agent's raw text", () => {
  it("shows nothing of a code or the mark, wherever the stream is cut", () => {
    const raw = "\x1b[38;5;196mCANNOT_DRAFT:\x1b(B\x1b[m See \x1b]8;;http://a.test\x07this\x1b]8;;\x1b\\.\r\n";
    for (let end = 0; end <= raw.length; end++) {
      const shown = readableSoFar(raw.slice(0, end));
      expect(shown).toBe("See this.\n".slice(0, shown.length));
    }
    expect(readable(raw)).toBe("See this.\n");
  });

  it.each(["CAN we talk?", "a[31m]\tb\n\n  c", "👩‍💻 **bold**", "It said CANNOT_DRAFT: to me."])("keeps %j", (text) => {
    expect(readableSoFar(text)).toBe(text);
  });
});
