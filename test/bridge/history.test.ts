import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { settle } from "../../src/bridge/options.js";
import { expectProblem, makeDesk, openBridge } from "./support.js";

const ENTRY = {
  id: "1700000000000-0000000a",
  kind: "request",
  text: " Say when\n",
  context: "Zoë 👍",
  changed_at: "2023-11-14T22:13:20.000Z",
};

async function openHistory(desk = makeDesk(), options = {}) {
  const opened = await openBridge(options, desk);
  const path = `/history?voice=${(await opened.call("/voice")).body.id}`;
  return {
    ...opened,
    path,
    folder: settle({ sources: desk.sources, state: desk.state }).historyFolder,
    save: (changes = {}) => opened.call(path, { method: "POST", body: JSON.stringify({ ...ENTRY, ...changes }) }),
    list: async (query = "") => (await opened.call(path + query)).body,
  };
}

describe("the history", () => {
  it("is kept for its owner alone, across starts, and for each sources folder", async () => {
    const desk = makeDesk();
    const { save, folder, bridge, path } = await openHistory(desk);
    await save();
    await bridge.close();
    const file = join(folder, `${ENTRY.id}.json`);
    expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ version: 1, ...ENTRY });
    expect([folder, file].map((name) => statSync(name).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(await (await openHistory(desk)).list()).toEqual({ entries: [ENTRY], more: false });
    const other = await openHistory(makeDesk(), { state: desk.state });
    expectProblem(await other.call(path, { method: "POST", body: JSON.stringify(ENTRY) }), 400, "invalid_request");
    expect(await other.list()).toEqual({ entries: [], more: false });
  });

  it("needs the token and the bridge's own origin", async () => {
    const { call, path } = await openHistory();
    for (const route of ["GET /voice", `GET ${path}`, `POST ${path}`, `DELETE ${path}&id=${ENTRY.id}`]) {
      const [method, url] = route.split(" ");
      expectProblem(await call(url, { method, headers: { authorization: "" } }), 401, "token_missing");
      expectProblem(await call(url, { method, headers: { origin: "http://other.test" } }), 403, "origin_forbidden");
    }
  });

  it("keeps the latest change, in whatever order the saves arrive", async () => {
    const { save, list } = await openHistory();
    await Promise.all([3, 9, 1, 8, 2].map((n) => save({ text: `v${n}`, changed_at: `2024-01-0${n}T00:00:00.000Z` })));
    expect((await list()).entries.map(({ text }) => text)).toEqual(["v9"]);
  });

  it.each([{ id: "../token" }, { kind: "poem" }, { changed_at: "today" }, { text: 1 }])("refuses %j", async (bad) => {
    const { save, list } = await openHistory();
    const { errors } = expectProblem(await save(bad), 400, "invalid_request");
    expect(errors.map(({ pointer }) => pointer)).toEqual([`/${Object.keys(bad)}`]);
    expect((await list()).entries).toEqual([]);
  });

  it("deletes only an entry", async () => {
    const { save, call, path, folder } = await openHistory();
    await save();
    expectProblem(await call(`${path}&id=../card`, { method: "DELETE" }), 400, "invalid_request");
    expect((await call(`${path}&id=${ENTRY.id}`, { method: "DELETE" })).status).toBe(200);
    expect(readdirSync(folder)).toEqual([]);
  });

  it("passes over a damaged file, and ends a page early at long entries", async () => {
    const { save, list, folder } = await openHistory();
    const long = "1700000000002-0000000a";
    await save();
    await save({ id: long, text: "x".repeat(5_000_000) });
    writeFileSync(join(folder, "1700000000001-0000000a.json"), '{"id":');
    const { entries, more } = await list();
    expect([entries.map(({ id }) => id), more]).toEqual([[long], true]);
    expect(await list(`&before=${long}`)).toEqual({ entries: [ENTRY], more: false });
    expect(readdirSync(folder)).toHaveLength(3);
  });
});

describe("the port", () => {
  it("is that of the bridge which stopped last, and is not changed by one that was given a port", async () => {
    const desk = makeDesk();
    const start = async (options = {}) => (await openBridge(options, desk)).bridge;
    const [first, second, given] = [await start(), await start(), await start({ port: 0 })];
    expect(second.url).not.toBe(first.url);
    for (const bridge of [second, first, given]) await bridge.close();
    expect((await start()).url).toBe(first.url);
  });

  it.each(["", "http", "70000", "-1"])("is any free one when its file holds %j", async (text) => {
    const desk = makeDesk();
    await (await openBridge({}, desk)).bridge.close();
    writeFileSync(settle({ sources: desk.sources, state: desk.state }).portFile, text);
    expect(await (await openBridge({}, desk)).cardState()).toBe("cold");
  });
});
