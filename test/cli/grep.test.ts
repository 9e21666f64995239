import { expect, it } from "vitest";
import { Sandbox } from "../support/cli.js";

it("says when --grep has left out a scenario that a failing one may stand on", async () => {
  const counting = (name: string, count: number) => ({
    name,
    steps: [{ request: "POST /count", expect: { status: 200, json: count } }],
  });
  const sandbox = new Sandbox().write({
    "server.cjs": `let count = 0;
      require("node:http").createServer((request, response) => {
        response.writeHead(200, { "content-type": "application/json" }).end(String(request.method === "POST" ? ++count : 0));
      }).listen(process.env.PORT);`,
    "firedrill.yaml": "service: { start: node server.cjs }",
    "count.drill.yaml": JSON.stringify({
      scenarios: [counting("first", 1), counting("second", 2), counting("third", 9)],
    }),
  });
  const outcomeOf = async (pattern: string) => {
    const { exitCode, notes } = await sandbox.report(["verify", "--grep", pattern]);
    return [exitCode, notes.some(({ message }) => message.startsWith("--grep left out"))];
  };
  expect(await Promise.all(["second", "first", "."].map(outcomeOf))).toEqual([
    [1, true],
    [0, false],
    [1, false],
  ]);
});
