import { defineConfig } from "vitest/config";

/** These share one copy of the source, which is most of what loading them costs. */
const shared = {
  name: "shared",
  include: [
    "test/verdicts/**/*.test.ts",
    "test/accepted/matching.test.ts",
    "test/{effects,queries}/pins.test.ts",
    "test/explore/names.test.ts",
    "test/guard/{compare,displacement,effects,replay,review,workers}.test.ts",
    "test/{core,rules,project,match}/*.test.ts",
    "test/author/{curl,draft,init-routes}.test.ts",
    "test/contract/{check,document,loosening,revision}.test.ts",
    "test/docs/{manual,schemas,size}.test.ts",
    "test/queries/shape.test.ts",
    "test/report/{formats,merge,terminal}.test.ts",
  ],
  exclude: ["test/match/unordered.test.ts", "test/project/foreign-file.test.ts"],
  isolate: false,
  testTimeout: 60_000,
};

/** These replace a module, such as the clock. */
const mocking = { name: "mocks", include: ["test/engine/{settle,watch}.test.ts", "test/project/foreign-file.test.ts"] };

/** `npm run test:fast`: tests that start no service, server or browser. */
export default defineConfig({ test: { projects: [{ test: shared }, { test: mocking }] } });
