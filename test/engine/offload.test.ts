import fc from "fast-check";
import { expect, test } from "vitest";
import { eventCounter } from "../../src/engine/client/http/event-stream.js";
import { pack, unpack } from "../../src/engine/offload/parcel.js";
import { offload } from "../../src/engine/offload/threads.js";
import { learnStatements, readBody } from "../../src/engine/offload/work.js";
import { namesDependency } from "../../src/match/naming.js";
import { ExactNumber, stringifyJson } from "../../src/util/json.js";
import { CONFIG } from "../rules/support.js";

const { signal } = new AbortController();

test("a parcel gives back what was packed", async () => {
  const odd = [new ExactNumber("9007199254740993"), Buffer.from("a"), undefined, JSON.parse('{"__proto__":[]}')];
  const values = [odd, ...fc.sample(fc.jsonValue(), { seed: 11, numRuns: 2000 })];
  const copy = await unpack(await pack(values));
  expect(copy).toEqual(values);
  expect(stringifyJson((copy as never[][])[0]?.[0] ?? null)).toBe("9007199254740993");
});

test("a signal ends a job that would never end", async () => {
  const text = `${"a".repeat(100)}!`;
  const controller = new AbortController();
  const job = offload(
    "examine",
    {
      pins: { capture: { never: '$[?match(@, "(a+)+")]' } },
      answer: { status: 200, ms: 1, headers: [], body: { bytes: Buffer.alloc(0), json: [text] } },
      cookies: [],
      dependencies: [],
      names: { values: {}, env: {}, at: { file: "a.drill.yaml" } },
    },
    controller.signal,
  );
  // Another job gets its answer meanwhile.
  const other = await offload("outline", { raw: Buffer.from("[1]"), headers: [] }, signal);
  expect(other.numbers).toBe("doubles");
  controller.abort();
  await expect(job).rejects.toMatchObject({ name: "AbortError" });
});

test("what a large probe body names is known without reading it", async () => {
  const raw = Buffer.from(JSON.stringify({ postgres: "down", cache: "ok", trace: "x".repeat(50_000) }));
  const body = await readBody({ raw, headers: [] }, signal);
  await learnStatements(body, CONFIG, signal);
  Object.defineProperties(body, { json: { value: undefined }, text: { value: undefined } });
  expect(CONFIG.dependencies.map(({ words }) => namesDependency(body, undefined, words))).toEqual([true, false, false]);
});

test.each(["\n", "\r\n", "\r"])("events that end in %j are counted wherever the chunks are cut", (end) => {
  const wanted = [": no data", "", "data: 1", "data: 2", "", "id: 7", "", "event: a", "data: 3", "", ""].join(end);
  const stream = Buffer.from(`${wanted}data: 4${end}${end}`);
  for (let size = 1; size <= stream.length; size++) {
    const count = eventCounter(2);
    let [start, length] = [-size, undefined as number | undefined];
    while (length === undefined && start < stream.length) {
      start += size;
      length = count(stream.subarray(start, start + size));
    }
    expect(start + (length ?? 0)).toBe(wanted.length);
  }
});
