/** The kind of suite under which all three bugs live: `node --test ordinary.test.js` is green. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

const spare = createServer().listen(0, "127.0.0.1");
await once(spare, "listening");
const { port } = spare.address();
spare.close();

const cache = mkdtempSync(join(tmpdir(), "drafts-"));
// The limit was raised here when the suite turned out to be flaky, which is how such a bug stays hidden.
const env = {
  ...process.env,
  PORT: port,
  CACHE_DIR: cache,
  MODEL: join(import.meta.dirname, "model.js"),
  BUDGET_MS: 30_000,
};
const server = spawn(process.execPath, [join(import.meta.dirname, "buggy/server.js")], { env });
await once(server.stdout, "data");
after(() => {
  server.kill();
  rmSync(cache, { recursive: true });
});

const draft = (prompt) => fetch(`http://127.0.0.1:${port}/draft`, { method: "POST", body: JSON.stringify({ prompt }) });

test("drafts a reply", async () => {
  assert.deepEqual(await (await draft("lunch")).json(), { draft: "Thanks for writing about lunch." });
});

test("is healthy", async () => {
  assert.equal((await fetch(`http://127.0.0.1:${port}/health`)).status, 200);
});

test("does not pass off an empty reply as a draft", async () => {
  assert.equal((await draft("...")).ok, false);
});
