/**
 * Stores the bytecode that `src/cli/launch.ts` starts from. V8 compiles a function when it is first called, so this has the
 * built CLI replay one request first. It is run by plain Node, whose V8 flags have to be those of a user's run.
 */
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "firedrill-build-"));
const config = join(folder, "firedrill.yaml");
writeFileSync(config, "service: { start: unused }\n");
writeFileSync(
  join(folder, "one.drill.yaml"),
  "scenarios:\n  - name: one\n    steps:\n      - request: GET /\n        recorded: { status: 200, json: { id: 1 } }\n",
);

const server = createServer((_, response) => response.setHeader("content-type", "application/json").end('{"id":1}'));
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

process.argv.push("verify", `--config=${config}`, `--url=http://127.0.0.1:${port}`);
/** @type {typeof import("../src/cli/launch.js")} */
const { bytecodeFile, program } = await import(new URL("../dist/cli.js", import.meta.url).href);
process.on("exit", () => {
  rmSync(folder, { recursive: true });
  writeFileSync(bytecodeFile, program.createCachedData());
});
