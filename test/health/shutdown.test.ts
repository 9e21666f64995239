import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { createHealth } from "../../src/health/index.js";
import { Sandbox } from "../support/cli.js";

/** `/slow` is answered when a line comes on standard input. */
async function start(options: string) {
  const sandbox = new Sandbox({
    "server.js": `import { createServer } from "node:http";
      import { createHealth } from "firedrill/health";
      const health = createHealth({ checks: {} });
      const server = createServer((request, response) => {
        if (health.handle(request, response)) return;
        console.log("waiting");
        process.stdin.once("data", () => response.end("done"));
      }).listen(0, "127.0.0.1", () => console.log(server.address().port));
      health.drainOnSigterm({ server, ${options} });`,
  }).link("firedrill");
  const child = spawn(process.execPath, ["server.js"], { cwd: sandbox.root });
  onTestFinished(() => void child.kill("SIGKILL"));
  const url = `http://127.0.0.1:${String(await once(child.stdout, "data")).trim()}`;
  const slow = fetch(`${url}/slow`).then(
    (response) => response.text(),
    () => "cut off",
  );
  await once(child.stdout, "data");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const ended = once(child, "close").then(([code]) => ({ code, output }));
  child.kill("SIGTERM");
  return { child, url, slow, ended };
}

test("ready fails from SIGTERM on, while live passes", async () => {
  const { url } = await start("delay: 20_000");
  await expect.poll(async () => (await fetch(`${url}/health/ready`)).json()).toMatchObject({ reason: "draining" });
  expect((await fetch(`${url}/health/live`)).status).toBe(200);
});

test("a request is finished, even after a second signal, and then all is closed", async () => {
  const { child, url, slow, ended } = await start('close: () => console.log("closed")');
  await expect
    .poll(() =>
      fetch(`${url}/health/live`).then(
        () => "open",
        () => "shut",
      ),
    )
    .toBe("shut");
  child.kill("SIGTERM");
  child.stdin.write("\n");
  expect([await slow, await ended]).toEqual(["done", { code: 0, output: "closed\n" }]);
});

test("one that never ends is given up", async () => {
  const { slow, ended } = await start("timeout: 200");
  expect([await slow, await ended]).toEqual([
    "cut off",
    { code: 1, output: expect.stringContaining("200 ms after SIGTERM") },
  ]);
});

test("an app in place of its server is refused at once", () => {
  expect(() => createHealth({ checks: {} }).drainOnSigterm({ server: () => {} })).toThrow("what listen() returns");
});
