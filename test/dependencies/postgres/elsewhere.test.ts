/** On a machine with no server installed. */

import { expect, it, vi } from "vitest";
import { assetPath } from "../../../src/util/asset.js";
import { folderWith } from "../../support/folder.js";
import { AT, open, provide } from "../support.js";
import { outcome, session } from "./support.js";

vi.mock("../../../src/dependencies/postgres/local/installation.js", () => ({ findInstallation: () => undefined }));

it("provides PGlite, and says so", async () => {
  const provider = await provide({ type: "postgres" });
  await provider.close();
  expect(provider.description).toBe("PGlite, an embedded PostgreSQL");
});

it("says how to install a server where one is insisted on", async () => {
  await expect(provide({ type: "postgres", provider: "local" })).rejects.toMatchObject({
    exitCode: 3,
    details: { at: AT, next: expect.stringContaining("apt install postgresql") },
  });
});

it("starts a server by its command, with faults and the tap in front of it", async () => {
  const root = folderWith();
  const SERVER = assetPath("dependencies/postgres/embedded/server.main.js");
  const instance = await open(
    { type: "postgres", start: 'exec "$NODE" --liftoff-only "$SERVER"', url: "postgres://postgres:p%40ss@db/postgres" },
    { root, env: { NODE: process.execPath, SERVER, PASSWORD: "p@ss" } },
  );
  const client = await session(instance);
  const stop = instance.queries.watch();
  await client.query("CREATE TABLE notes (note text); SELECT * FROM notes");
  expect(await stop()).toMatchObject([{ verdict: "unindexed" }]);
  await instance.setFault({ kind: "read-only" });
  expect(await outcome(client.query("DROP TABLE notes"))).toBe("25006");
});

it("installs and undoes nothing on a server that its command only leads to", async () => {
  const running = await open({ type: "postgres", provider: "embedded" });
  const tunnel = `require("net").createServer((from) => {
    const to = require("net").connect(${running.upstream.port}, "127.0.0.1").on("error", () => {});
    from.on("error", () => {}).pipe(to).pipe(from);
  }).listen(process.env.PORT, "127.0.0.1")`;
  const entry = { type: "postgres", start: 'exec "$NODE" -e "$TUNNEL"', url: running.fields.url };
  const { state, schema } = await open(entry, { env: { NODE: process.execPath, TUNNEL: tunnel } });
  const colleague = await session(running);
  await colleague.query("CREATE TABLE notes (note text)");
  await expect(state.mark()).rejects.toThrow("may be somebody's");
  await expect(state.saveCounters()).rejects.toThrow("may be somebody's");
  expect((await colleague.query("SELECT FROM pg_trigger WHERE tgrelid = 'notes'::regclass")).rowCount).toBe(0);
  const mark = await running.state.mark();
  await colleague.query("INSERT INTO notes VALUES ('mine')");
  await expect(state.restore(mark)).rejects.toThrow("may be somebody's");
  expect([await schema.watch(), (await colleague.query("TABLE notes")).rowCount]).toEqual([
    expect.stringContaining("may be somebody's"),
    1,
  ]);
});
