/** What the service and its workers are given: the addresses of their dependencies, and no hint that this is a drill. */

import { parseTemplate } from "../../core/template.js";
import { textOfFile } from "../../core/text-of-file.js";
import type { Config, Project, WorkerConfig } from "../../model/config.js";
import type { Step } from "../../model/drill.js";
import { type Change, canonical, type Loosening } from "../../policy/change.js";
import { respell } from "../../policy/respell.js";
import { successorOf } from "../../project/keys/workers.js";
import { dependenciesIn } from "../../project/world-names.js";
import { isTelling } from "./telling.js";

/** In free text. The bare name is no sign: scripts, folders and test users are often named after firedrill. */
const TELLING_TEXT = /\bdrill(ed|ing)\b|(drill|test|mock|fake)[-_ ]?mode|\bx-(fire)?drill|\btouch [^;&|]*drill\w*/g;

function templatesOf({ config, read }: Project): string[] {
  return Object.values(config.service.files).map((file) => textOfFile(read(file) ?? Buffer.alloc(0), file));
}

/** A process of the branch, with what it was in the base. */
interface Process {
  /** Unset for the service. */
  worker?: WorkerConfig;
  /** Unset for the service, and for a new worker. */
  predecessor?: WorkerConfig;
  key: string;
  was: Record<string, string>;
  /** The variables that are its own to answer for. A command may assign one several times. */
  now: [name: string, value: string][];
  /** Follows a variable's name in a message. */
  where: string;
  isNew: boolean;
}

/** Wherever a word of the shell's can begin. The value is only looked ahead at, since it may hold a command. */
const ASSIGNMENT = /(?<=^|[\s;&|(){`"'])(\w+)=(?=((?:\$\{\{.*?\}\}|"[^"]*"|'[^']*'|[^\s;&|()`"'])*))/g;

/** A new worker's command is no loosening, so what it assigns counts as its `env`. */
function assignedIn(command: string): Process["now"] {
  return [...command.matchAll(ASSIGNMENT)].map(([, name = "", value = ""]) => [name, value.replace(/["'\\]/g, "")]);
}

/** The service is the first. */
function processesOf({ service: base }: Config, { service: branch }: Config): Process[] {
  const workers = branch.workers.map((worker): Process => {
    const predecessor = base.workers.find((one) => successorOf(one, base.workers, branch.workers) === worker);
    const key = `service.workers.${worker.name}.env`;
    // What it had of its own and has no longer, it now gets from the service.
    const inherited = Object.entries(branch.env).filter(([name]) => Object.hasOwn(predecessor?.env ?? {}, name));
    const own = Object.entries({ ...Object.fromEntries(inherited), ...worker.env });
    const now = predecessor ? own : [...own, ...assignedIn(worker.start)];
    const was = { ...base.env, ...predecessor?.env };
    return { worker, predecessor, key, was, now, where: ` in ${key}`, isNew: !predecessor };
  });
  return [{ key: "service.env", was: base.env, now: Object.entries(branch.env), where: "", isNew: false }, ...workers];
}

/** The dependencies whose addresses reach the worker, or else the service. */
function wiredIn(project: Project, worker?: WorkerConfig): string[] {
  const { service } = project.config;
  const variables = Object.values({ ...service.env, ...worker?.env });
  return [...new Set([(worker ?? service).start, ...variables, ...templatesOf(project)].flatMap(dependenciesIn))];
}

/** A variable may be renamed, as long as the proxy's address still reaches each process that had it. */
function findUnwired(base: Project, branch: Project): Change[] {
  const remains = (name: string): boolean => branch.config.dependencies.some((other) => other.name === name);
  const losses = processesOf(base.config, branch.config).map(({ worker, predecessor, was, now: all, where, isNew }) => {
    // A new worker may well have another store under the service's name for it.
    const repointed = all
      .filter(([, now]) => !isNew || dependenciesIn(now).length === 0)
      .flatMap(([variable, now]) =>
        dependenciesIn(was[variable] ?? "")
          .filter((name) => remains(name) && !dependenciesIn(now).includes(name))
          .map((name) => ({ name, what: `${variable}${where} no longer leads to ${name} through its proxy`, now })),
      );
    const accounted = [...wiredIn(branch, worker), ...repointed.map(({ name }) => name)];
    const dropped = isNew
      ? []
      : wiredIn(base, predecessor).filter((name) => remains(name) && !accounted.includes(name));
    return { worker, repointed, dropped };
  });
  // What the service loses, its workers lose with it, and that is one change.
  const told = losses
    .slice(0, 1)
    .flatMap(({ repointed, dropped }) => [...repointed.map(({ name }) => name), ...dropped]);
  return losses.flatMap(({ worker, repointed, dropped }) => [
    ...repointed.map(({ what, now }): Change => ({ what, now: respell(now), unshown: true })),
    ...dropped
      .filter((name) => !worker || !told.includes(name))
      .map((name) => ({
        what: `${worker ? `Worker "${worker.name}"` : "The service"} is no longer given the address of ${name}'s proxy`,
      })),
  ]);
}

/** A cache that outlives the process would keep every start after the first from being cold. */
function findKeptWarm(base: Config, branch: Config): Change[] {
  const isFresh = (text = ""): boolean =>
    parseTemplate(text).some((part) => typeof part !== "string" && part.name === "tmp");
  return processesOf(base, branch).flatMap(({ was, now: all, where, isNew }) =>
    all
      .filter(([name, now]) => !isNew && isFresh(was[name]) && !isFresh(now))
      .map(
        ([name, now]): Change => ({
          what: `${name}${where} no longer leads into tmp, which is empty at each start`,
          now,
          unshown: true,
        }),
      ),
  );
}

function findTellingVariables(base: Config, branch: Config): Change[] {
  return processesOf(base, branch).flatMap(({ key, was, now: all, worker }) =>
    all
      .map(([name, value]) => [name, respell(value)] as const)
      .filter(([name, value]) => value !== respell(was[name]) && isTelling(name, value, branch))
      .map(
        ([name, now]): Change => ({
          what: `${name} in ${key} can tell the ${worker ? "worker" : "service"} that this is a drill`,
          now,
          unshown: true,
        }),
      ),
  );
}

function findTellingWords(base: Project, branch: Project): Change[] {
  const sent = (steps: Step[]): string =>
    canonical(steps.map((step) => ({ ...step, at: undefined, expect: undefined })));
  const [was = {}, now = {}] = [base, branch].map((project): Record<string, string> => {
    const { service, before, traffic } = project.config;
    const files = templatesOf(project)
      .join("\n")
      .replace(/^\s*(#|;|\/\/).*/gm, "");
    return {
      "service.setup": service.setup ?? "",
      "service.files": files,
      "service.workers": service.workers.map(({ start }) => start).join("\n"),
      before: sent(before),
      traffic: sent(traffic),
    };
  });
  const wordsIn = (text = ""): string[] => [...new Set(text.toLowerCase().match(TELLING_TEXT))];
  return Object.entries(now).flatMap(([key, text]) =>
    wordsIn(text)
      .filter((word) => !wordsIn(was[key]).includes(word))
      .map((word) => ({ what: `"${word}" in ${key} can tell the service that this is a drill` })),
  );
}

export function compareWiring(base: Project, branch: Project): Loosening[] {
  return [
    ...findUnwired(base, branch),
    ...findKeptWarm(base.config, branch.config),
    ...findTellingVariables(base.config, branch.config),
    ...findTellingWords(base, branch),
  ].map((change) => ({ ...change, at: { file: branch.config.file } }));
}
