import { expect, onTestFinished, test, vi } from "vitest";
import { showProgress } from "../../src/cli/progress.js";

function shownOn(isTTY: boolean) {
  vi.useFakeTimers();
  vi.stubEnv("TERM", "xterm");
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const written: string[] = [];
  const progress = showProgress({ isTTY, columns: 40, write: (text) => written.push(text) });
  progress.update({ kind: "planned", count: 2 });
  progress.update({ kind: "started", id: "a", name: "pay" });
  progress.update({ kind: "finished", id: "a", name: "pay" });
  return { progress, written };
}

test("a terminal gets one line that fits it, and is cleared at the end", () => {
  const { progress, written } = shownOn(true);
  progress.update({ kind: "started", id: "b", name: "refund ".repeat(20) });
  vi.advanceTimersByTime(100);
  progress.stop();
  const [line, last] = written.map((text) => text.replace("\r\u001b[2K", ""));
  expect(line).toContain("1/2 refund");
  expect(line.length).toBeLessThan(40);
  expect(last).toBe("");
});

test("a log gets nothing from a short run, and a plain line every three minutes of a long one", () => {
  const { progress, written } = shownOn(false);
  progress.update({ kind: "started", id: "b", name: "refund\n::error::##[group]" });
  vi.advanceTimersByTime(179_000);
  expect(written).toEqual([]);
  vi.advanceTimersByTime(182_000);
  progress.stop();
  vi.advanceTimersByTime(600_000);
  expect(written).toEqual(
    ["180.0s", "360.0s"].map((time) => `Still running: ${time} 1/2 refund ::error::##\\[group]\n`),
  );
});
