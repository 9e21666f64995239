import { posix } from "node:path";
import { isObject, type JsonObject } from "../../../util/json.js";
import { shellQuote } from "../../../util/text.js";
import { storeNamedIn } from "../../../world/isolation/store-names.js";
import { type Clues, type Folder, guess, mergeClues, type Reader } from "../clues.js";
import { schemeOf } from "../stores.js";
import { environmentOf, ownServices, readProcesses, type Service } from "./compose-processes.js";
import { probeIn } from "./health-command.js";
import { readDocuments } from "./yaml-documents.js";

const NAMES = /^(docker-)?compose([.-][\w.-]+)?\.ya?ml$/;

/** The SQL files that Postgres's image would run on its first start. */
function initScripts({ volumes = [] }: JsonObject, { files }: Folder): string[] {
  return [volumes].flat().flatMap((volume) => {
    const [source = "", target = ""] = String(volume).split(":");
    if (!target.startsWith("/docker-entrypoint-initdb.d")) return [];
    const place = posix.join(source, ".").replace(/\/$/, "");
    return files.filter((file) => file.endsWith(".sql") && (file === place || posix.dirname(file) === place));
  });
}

function readOwn(service: JsonObject, from: string): Partial<Clues> {
  const test = isObject(service.healthcheck) ? [service.healthcheck.test].flat().join(" ") : "";
  return {
    variables: environmentOf(service).map(([name, it]) => ({ name, from, origin: "example", scheme: schemeOf(it) })),
    ready: probeIn(test, from),
  };
}

function readServer(service: JsonObject, from: string, folder: Folder): Partial<Clues> {
  const type = storeNamedIn(String(service.image));
  const scripts = type === "postgres" ? initScripts(service, folder).map((file) => `-f ${shellQuote(file)}`) : [];
  const load = `psql "$DATABASE_URL" -v ON_ERROR_STOP=1 ${scripts.join(" ")}`;
  return {
    servers: guess(type, from),
    migrate: scripts.length > 0 ? [{ value: load, fromEmpty: load, from }] : [],
    variables: scripts.length > 0 ? [{ name: "DATABASE_URL", from, origin: "example", scheme: "postgres" }] : [],
  };
}

export const readCompose: Reader = (folder) =>
  mergeClues(
    folder.files
      .filter((file) => NAMES.test(file))
      .flatMap((file) => {
        const {
          documents: [root],
          unread,
        } = readDocuments(folder.read(file) ?? "", file);
        const services = Object.entries(isObject(root) && isObject(root.services) ? root.services : {}).filter(
          (entry): entry is Service => isObject(entry[1]),
        );
        const own = ownServices(services);
        const parts = services.map((it) => (own.includes(it) ? readOwn(it[1], file) : readServer(it[1], file, folder)));
        const elsewhere = services.filter((it) => it[1].build !== undefined && !own.includes(it)).map(([name]) => name);
        const warning = `${file} builds ${elsewhere.join(", ")} from another folder. Add any that the service needs as a worker or a dependency.`;
        return [
          { unread, warnings: elsewhere.length > 0 ? [warning] : [] },
          readProcesses(own, file, folder),
          ...parts,
        ];
      }),
  );
