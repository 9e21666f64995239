import { tmpdir } from "node:os";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Child, runToEnd } from "../../src/process/child.js";
import { isRunning } from "../../src/process/programs.js";
import { missing } from "../support/needs.js";

const options = { cwd: tmpdir(), env: process.env };

function blockLoop(ms: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

describe("a child's output", () => {
  it("is whole when the event loop is kept busy around its exit", async () => {
    const child = new Child("(sleep 0.03; echo last words) & exit 0", options);
    while (!child.exit) await new Promise(setImmediate);
    blockLoop(1000);
    await child.exited;
    expect(child.log.tail()).toEqual(["last words"]);
    await child.stop();
  });

  it("keeps a last line with no newline, while a descendant holds the pipe open", async () => {
    const outcome = await runToEnd("sleep 600 & printf 'Ver 11'", { ...options, timeoutMs: 60_000 });
    expect(outcome).toMatchObject({ code: 0, log: ["Ver 11"] });
  });

  it("does not hold up the exit when a descendant prints for ever", async () => {
    const outcome = await runToEnd("while :; do echo more; sleep 0.01; done & exit 3", {
      ...options,
      timeoutMs: 60_000,
    });
    expect(outcome.code).toBe(3);
  });
});

describe("a process group that has ended, whose id may by now be a stranger's", () => {
  /** Gives what has been sent to a group since. Signal 0 only asks whether it is there. */
  function watchSignals() {
    const kill = vi.spyOn(process, "kill");
    onTestFinished(() => kill.mockRestore());
    return (group: number) =>
      kill.mock.calls.filter(([target, signal]) => target === -group && signal !== 0).map(([, signal]) => signal);
  }

  it("gets no signal when its child is stopped", async () => {
    const child = new Child("exit 0", options);
    await child.exited;
    const sentTo = watchSignals();
    await child.stop();
    expect(sentTo(Number(child.pid))).toEqual([]);
  });

  it.skipIf(missing("procfs"))("is forgotten while the rest of the family runs on", async () => {
    const script = 'require("child_process").spawn("sleep", ["600"], { detached: true }); setInterval(() => {}, 1000)';
    const child = new Child([process.execPath, "-e", script], options);
    onTestFinished(() => child.stop());
    const patiently = { timeout: 60_000 };
    const { group } = await vi.waitUntil(
      async () => (await child.family()).find(({ group }) => group !== child.pid),
      patiently,
    );
    process.kill(group, "SIGKILL");
    await vi.waitUntil(() => !isRunning(group), patiently);

    const sentTo = watchSignals();
    await child.stop();
    expect(sentTo(group)).toEqual([]);
    expect(sentTo(Number(child.pid))).toContain("SIGTERM");
  });
});
