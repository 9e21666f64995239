import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../core/errors.js";
import { isObject, type Json } from "../../../util/json.js";
import { mapValues } from "../../../util/objects.js";
import { shellQuote } from "../../../util/text.js";
import { guess, type Reader } from "../clues.js";
import { runsBuild } from "../commands.js";
import { storesNamedIn } from "../stores.js";
import { workerScripts } from "./worker-scripts.js";

const FILE = "package.json";

const LOCK_FILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
const START_SCRIPTS = ["start:prod", "start", "serve", "start:dev", "dev"];
const MIGRATE_SCRIPT = /^(db:|typeorm:|knex:)?(migrate|migrations?:run|run-migrations)(:(deploy|up|latest|run))?$/;

/** A process manager restarts what crashes, and all its copies share one daemon with the developer's own services. */
const MANAGED = /\b(pm2|forever)\b/;

/** The service alone, where `start` or `dev` runs its workers too. */
const SERVER_SCRIPT = /^(start|dev):(server|api|web|app)$/;
const SEVERAL = /\b(concurrently|npm-run-all|run-p)\b/;

/** Why a script that is called `start` or `dev` may not be the service alone, on `PORT`. */
const DOUBTS: [RegExp, string][] = [
  [
    /^(vite|webpack|react-scripts|ng serve|vue-cli-service|parcel)\b/,
    "the script runs a front end's development server",
  ],
  [
    /\b(turbo|lerna|nx|concurrently|npm-run-all|run-p|docker)\b|--filter|--workspace|\bnpm .*(-w|--prefix) |^cd /,
    "the script runs other packages or several programs",
  ],
  [/nodemon|--watch|ts-node-dev/, "the script runs a watcher, which may hide a crash"],
  [/(-p|--port)[ =]\d/, "the script fixes its port, which service.port then has to name"],
];

/** The program that nodemon's own settings run a script with, such as a compiler's. */
function runnerIn(settings: string): string {
  const runner = /"js"\s*:\s*"([^"\\]+)"/.exec(settings)?.[1] ?? "node";
  return /^node\b/.test(runner) ? runner : `npx --no ${runner}`;
}

/** A watcher outlives the service that it runs, and so would hide a crash. */
function withoutWatcher(script: string, runner: string): string {
  return script
    .replace(/^(?:cross-env )?((?:\w+=\S+ )*)nodemon (\S+\.[cm]?js)$/, (_, env, file) => `${env}${runner} ${file}`)
    .replace(/^node --watch /, "node ")
    .replace(/^tsx watch /, "npx --no tsx ");
}

function textsOf(value: Json | undefined): Record<string, string> {
  return mapValues(isObject(value) ? value : {}, String);
}

export const readPackageJson: Reader = ({ root, files, read }) => {
  let manifest: Json;
  try {
    manifest = JSON.parse(read(FILE) ?? "null");
  } catch (error) {
    return { unread: [`${FILE} is not valid JSON, so it was not read: ${messageOf(error)}.`] };
  }
  if (!isObject(manifest)) return {};
  const scripts = textsOf(manifest.scripts);
  const manager = Object.entries(LOCK_FILES).find(([lock]) => files.includes(lock))?.[1] ?? "npm";
  const run = (name: string | undefined): string | undefined => name && `${manager} run ${name}`;

  const runner = runnerIn(read("nodemon.json") ?? JSON.stringify(manifest.nodemonConfig ?? {}));
  const plain = mapValues(scripts, (text) => withoutWatcher(text, runner));
  const commandOf = (key: string): string =>
    plain[key] === scripts[key] ? `${manager} run ${key}` : (plain[key] ?? "");
  const found = workerScripts(plain, commandOf, FILE);
  const usual = START_SCRIPTS.find((candidate) => scripts[candidate] && !MANAGED.test(scripts[candidate]));
  const runsAll = found.length > 0 && SEVERAL.test(scripts[usual ?? ""] ?? "");
  const name = (runsAll && Object.keys(scripts).find((key) => SERVER_SCRIPT.test(key))) || usual;
  const twice = runsAll && name === usual ? { isLeftOut: true, doubt: "service.start may run it already" } : {};
  const script = scripts[name ?? ""] ?? "";
  const main = [manifest.main, "server.js"].find((file) => typeof file === "string" && read(file) !== undefined);
  const start = name ? commandOf(name) : main ? `node ${shellQuote(String(main))}` : undefined;
  const doubt = DOUBTS.find(([pattern]) => pattern.test(withoutWatcher(script, runner)))?.[1];
  const work = found.flatMap((it) => (it.isLeftOut ? [] : scripts[it.script])).join(" ");
  const build = guess(scripts.build && run("build"), FILE);
  const packages = Object.keys(textsOf(manifest.dependencies));
  const migrate = Object.keys(scripts).find((key) => MIGRATE_SCRIPT.test(key));
  const used = [script, work, scripts[migrate ?? ""]].join(" ");
  const absent = used.match(/(?<=--env-file[= ])\S+/g)?.find((file) => read(file) === undefined);
  const isInstalled = [".", "..", "../.."].some((folder) => existsSync(join(root, folder, "node_modules")));
  return {
    start: start ? [{ value: start, from: FILE, doubt }] : [],
    build: runsBuild(script) || runsBuild(work) ? build : [],
    possibleBuild: build,
    install: packages.length > 0 && !isInstalled ? guess(`${manager} install`, FILE) : [],
    workers: found.map(({ script: _, ...worker }) => ({ ...worker, ...twice })),
    packages,
    warnings: [
      ...(manifest.workspaces
        ? ["The packages of this workspace were not read. Run init in the service's own folder."]
        : []),
      ...(absent ? [`A script needs the file ${absent}, which does not exist. An empty one will do.`] : []),
    ],
    migrate: guess(run(migrate), FILE),
    drivers: storesNamedIn(packages, FILE),
  };
};
