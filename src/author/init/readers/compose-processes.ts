/** The services of a Compose file that run this folder's code. */
import { posix } from "node:path";
import { isObject, type Json, type JsonObject } from "../../../util/json.js";
import { shellQuote } from "../../../util/text.js";
import { type Clues, type Folder, guess, type WorkerClue } from "../clues.js";
import { isMigration, workerFor } from "../processes.js";
import { withPython } from "./python.js";

export type Service = [name: string, service: JsonObject];

/** Compose takes a mapping, or a list of `NAME=value`. `${NAME:-value}` stands for its default. */
export function environmentOf({ environment }: JsonObject): [name: string, value: string][] {
  const entries = isObject(environment)
    ? Object.entries(environment)
    : [environment ?? []].flat().map((entry) => String(entry).split(/=(.*)/s));
  return entries.map(([name = "", value]) => [name, String(value ?? "").replace(/\$\{\w+:?-([^{}]*)\}/g, "$1")]);
}

function isBuiltHere({ build }: JsonObject): boolean {
  const context = isObject(build) ? (build.context ?? ".") : build;
  return typeof context === "string" && posix.join(context, ".").replace(/\/$/, "") === ".";
}

/** Those that are built from this folder, or use the image of one that is, or extend it. */
export function ownServices(services: Service[]): Service[] {
  const built = services.filter(([, service]) => isBuiltHere(service));
  const isLike = ({ image, extends: parent, volumes }: JsonObject): boolean =>
    built.some(
      ([name, it]) => (image && image === it.image) || name === (isObject(parent) ? parent.service : parent),
    ) ||
    (/^(node|python|ruby|golang|php)\b/.test(String(image)) &&
      [volumes].flat().some((it) => /^\.\/?:/.test(String(it))));
  return services.filter(([, service]) => isBuiltHere(service) || isLike(service));
}

function commandOf({ entrypoint, command }: JsonObject, folder: Folder): string {
  const text = (words: Json = null): string =>
    Array.isArray(words) ? words.map((word) => shellQuote(String(word))).join(" ") : String(words ?? "");
  return withPython(folder, `${text(entrypoint)} ${text(command)}`.trim().replaceAll("$$", "$"));
}

/** A file or a module that the command names, and that is not at the top of this folder but further down. */
function misplacedIn(command: string, files: string[]): string | undefined {
  const tops = command.match(/(?<=\s)[a-z_]\w*(?=[./]\w)|(?<=-A )\w+/g) ?? [];
  const isAt = (top: string, file: string): boolean => file.startsWith(`${top}/`) || file.startsWith(`${top}.`);
  const isBelow = (top: string, file: string): boolean => file.split("/").some((part) => part.split(".")[0] === top);
  return tops.find((top) => !files.some((file) => isAt(top, file)) && files.some((file) => isBelow(top, file)));
}

/** Why the command may not work outside its image. */
function imageDoubt(command: string, { working_dir: own }: JsonObject, { files, read }: Folder): string | undefined {
  if (/(^|\s)['"]?\/(?!dev\/)\w/.test(command)) return "it names a path within the image";
  if (/wait-for|dockerize|\bnc -z/.test(command)) return "it waits for other containers";
  const misplaced = misplacedIn(command, files);
  if (misplaced) return `${misplaced} is in another folder here than in the image`;
  const folders = [...(read("Dockerfile") ?? "").matchAll(/^WORKDIR\s+(\S+)/gm)].map(([, folder]) => folder);
  const last = typeof own === "string" ? own : folders.at(-1);
  return folders.some((folder) => last?.startsWith(`${folder}/`)) ? `the image runs it in ${last}` : undefined;
}

/** Plain settings only: an address is a container's, and a secret is not ours to copy. */
function ownEnv(service: JsonObject, web: JsonObject = {}): Record<string, string> {
  const shared = new Map(environmentOf(web));
  const isPlain = (name: string, value: string): boolean =>
    /^[A-Za-z_]\w*$/.test(name) &&
    /WORKER|ROLE|QUEUES?$|CONCURRENCY|MODE$|PROCESS/.test(name) &&
    !/HOST|PORT|SECRET|PASS|TOKEN|KEY/.test(name) &&
    /^[\w,*-]+$/.test(value);
  return Object.fromEntries(
    environmentOf(service).filter(([name, it]) => shared.get(name) !== it && isPlain(name, it)),
  );
}

export function readProcesses(own: Service[], from: string, folder: Folder): Partial<Clues> {
  const [, web] =
    own.find(([name]) => /^(web|api|app|server|backend)$/.test(name)) ?? own.find(([, it]) => it.ports) ?? [];
  const others = own.filter(([, service]) => service !== web);
  const workers = others.flatMap(([name, service]) => {
    const command = commandOf(service, folder);
    const doubt = command ? imageDoubt(command, service, folder) : "its command is its image's own";
    return workerFor(name, command, from)
      .filter(({ isLeftOut }) => !isLeftOut || (command && !service.ports))
      .map((it): WorkerClue => ({ ...it, env: ownEnv(service, web), ...(doubt && { doubt, isLeftOut: true }) }));
  });
  const migrations = others.flatMap(([, service]) => {
    const command = commandOf(service, folder);
    return isMigration(command) && !imageDoubt(command, service, folder) ? guess(command, from) : [];
  });
  const start = (web ? commandOf(web, folder) : "")
    .replace(/(--port[ =]|0\.0\.0\.0:)\d+/, "$1$$PORT")
    .replace("0.0.0.0", "127.0.0.1")
    .replace(/ --reload(?= |$)/, "");
  return {
    workers,
    migrate: migrations,
    start: start ? [{ value: start, from, doubt: "it is written for the image, and may not listen on $PORT" }] : [],
  };
}
