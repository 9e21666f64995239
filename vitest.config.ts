import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Most tests wait on real processes. The limits only catch a hang; no test asserts on speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 3,
    maxConcurrency: 2,
  },
});
