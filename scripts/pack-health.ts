/**
 * Packs the health library alone as `firedrill-health`, for production installs that should not carry the CLI's
 * dependencies. `npm run pack:health -- [FOLDER]` writes the tarball there and prints its path.
 */
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";

const root = resolve(import.meta.dirname, "..");
const entry = join(root, "src/health/index.ts");

function writeJson(path: string, value: object): void {
  writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Jest and TypeScript's CommonJS output cannot load an ES module, so there is a build of each kind. */
async function buildAs(folder: string, format: "esm" | "cjs"): Promise<void> {
  const outfile = join(folder, "index.js");
  await build({ entryPoints: [entry], bundle: true, platform: "node", target: "node20", format, outfile });
  const declarations = ["--declaration", "--emitDeclarationOnly", "--outDir", folder];
  const settings = ["--ignoreConfig", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  execFileSync("npx", ["tsc", entry, ...declarations, ...settings], { cwd: root, stdio: "inherit" });
  writeJson(join(folder, "package.json"), { type: format === "esm" ? "module" : "commonjs" });
}

function writeManifest(folder: string): void {
  const { version, license, engines } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  writeJson(join(folder, "package.json"), {
    name: "firedrill-health",
    version,
    description: "Liveness and readiness endpoints that tell the truth under faults.",
    license,
    engines,
    sideEffects: false,
    main: "./cjs/index.js",
    types: "./cjs/index.d.ts",
    exports: { import: "./esm/index.js", require: "./cjs/index.js" },
  });
}

const destination = resolve(process.argv[2] ?? ".");
const stage = mkdtempSync(join(tmpdir(), "firedrill-health-"));
try {
  await buildAs(join(stage, "esm"), "esm");
  await buildAs(join(stage, "cjs"), "cjs");
  writeManifest(stage);
  cpSync(join(root, "LICENSE"), join(stage, "LICENSE"));
  const manual = readFileSync(join(root, "docs/health.md"), "utf8");
  writeFileSync(join(stage, "README.md"), manual.replaceAll('"firedrill/health"', '"firedrill-health"'));
  mkdirSync(destination, { recursive: true });
  const pack = ["pack", "--loglevel=error", "--pack-destination", destination];
  console.log(join(destination, execFileSync("npm", pack, { cwd: stage, encoding: "utf8" }).trim()));
} finally {
  rmSync(stage, { recursive: true, force: true });
}
