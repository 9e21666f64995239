import { expect, test } from "vitest";
import { drill, service } from "../fixtures/projects.js";

const INDEXED = "{ request: GET /, expect: { queries: indexed } }";

test("`queries: indexed` in before or traffic gets a note, since nothing checks it there", async () => {
  const { notes } = await service("json({})", {
    config: `before:\n  - ${INDEXED}\ntraffic:\n  - request: GET /\n  - ${INDEXED}\n`,
    files: { "a.drill.yaml": drill("request: GET /, expect: { status: 200 }") },
  }).report(["verify"]);
  const [before, traffic, ...more] = notes.filter(({ message }) => message.startsWith("`queries: indexed`"));
  expect(before).toMatchObject({ file: "firedrill.yaml", message: expect.stringContaining("not checked in `before`") });
  expect(traffic).toMatchObject({ line: Number(before?.line) + 3, message: expect.stringContaining("in `traffic`") });
  expect(more).toEqual([]);
});
