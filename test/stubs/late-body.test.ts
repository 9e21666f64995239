import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { parseConfig } from "../../src/project/config.js";
import { open } from "../dependencies/support.js";

it("has the body of a call that sends it well after its headers, as Python's urllib may", async () => {
  const config =
    "{ service: { start: x }, dependencies: { up: { type: http, stub: [{ request: POST /orders, json: { id: 1 } }] } } }";
  const { fields, calls } = await open(parseConfig(Buffer.from(config), "firedrill.yaml").dependencies[0]);
  const bodies: string[] = [];
  calls.subscribe((event) => event.kind === "outcome" && bodies.push(String(event.call.asked.body)));
  const socket = connect(Number(fields.port), "127.0.0.1").on("error", () => {});
  await once(socket, "connect");
  const answer = text(socket);
  socket.write("POST /orders HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: 7\r\n\r\n");
  await Promise.race([answer, sleep(300)]);
  socket.write('{"n":1}');
  expect(await answer).toContain('{"id":1}');
  await expect.poll(() => bodies).toEqual(['{"n":1}']);
});
