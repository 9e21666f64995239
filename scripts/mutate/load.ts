/** A test file as a function that gives its tests, so that it can be loaded and run thousands of times in one process. */
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import { build, type Plugin } from "esbuild";
import { expect } from "vitest";

type Body = (...args: unknown[]) => unknown;

export interface Test {
  name: string;
  run(): unknown;
}

/** `test` or `describe`, with its `each` and `for`. */
function declarer(declare: (name: string, body: () => unknown) => unknown): object {
  const each =
    (rows: unknown[]) =>
    (name: string, body: Body): void => {
      const areLists = rows.every(Array.isArray);
      for (const row of rows) declare(name, () => (areLists ? body(...(row as unknown[])) : body(row)));
    };
  return Object.assign(declare, { each, for: (rows: unknown[]) => each(rows.map((row) => [row])) });
}

/** Gives nothing for a file that imports none of `sources`. Its tests may use `describe`, `test`, `it` and `expect`. */
export async function loaderOf(file: string, sources: Map<string, string>): Promise<(() => Test[]) | undefined> {
  let isRelated = false;
  const mutated: Plugin = {
    name: "mutated",
    setup: ({ onLoad }) =>
      onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const contents = sources.get(path);
        isRelated ||= contents !== undefined;
        return contents === undefined ? undefined : { contents, loader: "ts" };
      }),
  };
  const { outputFiles } = await build({
    entryPoints: [file],
    bundle: true,
    write: false,
    platform: "node",
    target: "node20",
    format: "cjs",
    packages: "external",
    banner: { js: '"use strict";' },
    supported: { "dynamic-import": false },
    define: { "import.meta.url": JSON.stringify(pathToFileURL(file).href) },
    plugins: [mutated],
  });
  if (!isRelated) return undefined;
  const evaluate = compileFunction(outputFiles[0]?.text ?? "", ["require"]);
  const require = createRequire(resolve(file));
  return () => {
    const tests: Test[] = [];
    const test = declarer((name, run) => tests.push({ name, run }));
    const vitest = { expect, test, it: test, describe: declarer((_, body) => body()) };
    evaluate((name: string): unknown => (name === "vitest" ? vitest : require(name)));
    return tests;
  };
}
