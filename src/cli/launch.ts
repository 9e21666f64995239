#!/usr/bin/env node
/**
 * `dist/cli.js`. Reading and compiling the program is half of a short run, and Node 20 caches none of that, so the
 * build stores V8's bytecode beside it. Any other Node finds no such file, and compiles as usual.
 */
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

const filename = beside("program.js");

const source = readFileSync(filename);

/** V8 takes the bytecode of any source of the same length, such as one from before a patch, and of any build of its version. */
const digest = createHash("sha1").update(source).update(JSON.stringify(process.config)).digest("hex").slice(0, 16);

export const bytecodeFile = beside(`program.${process.version}-${process.platform}-${process.arch}-${digest}.bytecode`);

export const program = new Script(source.toString(), {
  filename,
  cachedData: existsSync(bytecodeFile) ? readFileSync(bytecodeFile) : undefined,
});

program.runInThisContext()(createRequire(import.meta.url), import.meta.url);
