/**
 * Builds `dist/`. Packages under `dependencies` stay external; the few that every command needs are
 * `devDependencies` and are bundled, which takes over 100 ms off each start.
 */
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";
import { globSync } from "tinyglobby";

const manifest: { dependencies: Record<string, string> } = JSON.parse(readFileSync("package.json", "utf8"));

const forNode: BuildOptions = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  outdir: "dist",
  // Its `main` is UMD, whose `require`s a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  external: Object.keys(manifest.dependencies),
};

/** Bundled CommonJS packages call `require` for Node's built-ins. */
const REQUIRE =
  'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);';

/** `main.ts` and all that it loads as one function, which `src/cli/launch.ts` calls. A module runs when first needed. */
const program: BuildOptions = {
  ...forNode,
  entryPoints: { program: "src/cli/main.ts" },
  format: "cjs",
  minifyWhitespace: true,
  lineLimit: 500,
  // Code that comes from stored bytecode cannot call `import()`.
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "importMetaUrl" },
  banner: { js: "(function (require, importMetaUrl) {" },
  footer: { js: "})" },
};

function licences(inputs: string[]): string {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
  const texts = [...new Set(folders)].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} is bundled but has no licence file`);
    return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
  });
  return texts.join("\n\n");
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
const [main] = await Promise.all([
  build({ ...program, metafile: true }),
  build({ ...forNode, entryPoints: { cli: "src/cli/launch.ts" } }),
  build({
    ...forNode,
    entryPoints: { index: "src/index.ts", bridge: "src/bridge/index.ts" },
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    banner: { js: REQUIRE },
  }),
  // On its own, so that a service which imports it loads nothing else.
  build({ ...forNode, entryPoints: { health: "src/health/index.ts" } }),
  // Programs that run in a process of their own, and scripts for pages.
  build({ ...forNode, entryPoints: globSync("src/**/*.main.ts"), outbase: "src" }),
  build({ bundle: true, entryPoints: globSync("src/**/*.browser.ts"), outbase: "src", outdir: "dist" }),
]);

for (const asset of globSync("**/*.{html,css,svg,sh,yaml,toml}", {
  cwd: "src",
  ignore: ["**/*.drill.yaml", "**/firedrill.yaml"],
})) {
  cpSync(`src/${asset}`, `dist/${asset}`);
}
chmodSync("dist/cli.js", 0o755);
execFileSync(process.execPath, ["scripts/store-bytecode.js"], { stdio: "pipe", encoding: "utf8" });
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licences(Object.keys(main.metafile.inputs)));
