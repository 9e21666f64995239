import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { follow } from "../../src/engine/client/http/follow.js";
import { nextHop } from "../../src/engine/client/http/redirect.js";

test("what the service does before it answers is before the exchange's end, however slow firedrill was", async () => {
  let workedAt = Infinity;
  const server = createServer((request, response) => {
    workedAt = performance.now();
    response.writeHead(request.url === "/a" ? 302 : 200, { location: "/b" }).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");

  const origin = new URL(`http://127.0.0.1:${server.address().port}`);
  const { answer, endedAt } = await follow(
    { origin, request: { method: "GET", path: "/a", headers: [["host", origin.host]] } },
    {
      timeoutMs: 60_000,
      signal: new AbortController().signal,
      sequelOf: (hop, response) => sleep(100, nextHop(hop, response)),
    },
  );
  expect(answer.status).toBe(200);
  expect(endedAt).toBeGreaterThan(workedAt);
});
