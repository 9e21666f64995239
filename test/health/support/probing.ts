import { expect, onTestFinished, vi } from "vitest";
import { createHealth } from "../../../src/health/index.js";

/** Long enough that only a real hang reaches it, however loaded the machine. */
export const PATIENT = 20_000;
export const PASS = { status: "pass" };
export const fail = (reason) => ({ status: "fail", reason });
export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 100 });

/** Returns a function that moves the library's clock on, in place of waiting. Timers and sockets stay real. */
export function movableClock() {
  const real = performance.now.bind(performance);
  let ahead = 0;
  const spy = vi.spyOn(performance, "now").mockImplementation(() => real() + ahead);
  onTestFinished(() => spy.mockRestore());
  return (ms) => {
    ahead += ms;
  };
}

/** Returns a function that asks for readiness and gives the result of `check`. */
export function prober(check, timeout = PATIENT) {
  const health = createHealth({ checks: { it: check }, timeout, log() {} });
  return async () => (await health.ready()).checks.it;
}
