import { expect, test } from "vitest";
import { FirstConnection } from "../../src/world/first-connection.js";

test("a worker that never connects is waited for once, in all worlds together", () => {
  const first = new FirstConnection();
  expect([0, 20, 500].map((launched) => first.deadline(launched, 60, false))).toEqual([60, 60, 60]);
});

test("one that has connected is waited for in each start, and under a fault for as long as it has taken", () => {
  const first = new FirstConnection();
  first.deadline(0, 60, false);
  first.came(6);
  expect([false, true].map((isFaulted) => first.deadline(500, 60, isFaulted))).toEqual([560, 506]);
});
