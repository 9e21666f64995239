/** What the service and its workers are given: the addresses of their dependencies, and no hint that this is a drill. */

import { parseTemplate } from "../../core/template.js";
import { textOfFile } from "../../core/text-of-file.js";
import type { Config, Project } from "../../model/config.js";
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

/** One mapping of variables in the branch, with what its process got under those names in the base. */
interface Variables {
  key: string;
  was: Record<string, string>;
  now: Record<string, string>;
  /** Follows a variable's name in a message. */
  where: string;
  isNew: boolean;
}

/** A new worker's command is no loosening, so what it assigns counts as its `env`. */
function assignedIn(command: string): Record<string, string> {
  return Object.fromEntries(
    [...command.matchAll(/(?:^|\s)(\w+)=["']?([^\s"']*)/g)].map(([, name, value]) => [name, value]),
  );
}

function variablesOf({ service: base }: Config, { service: branch }: Config): Variables[] {
  const workers = branch.workers.map((worker): Variables => {
    const before = base.workers.find((one) => successorOf(one, base.workers, branch.workers) === worker);
    const key = `service.workers.${worker.name}.env`;
    // What it had of its own and has no longer, it now gets from the service.
    const inherited = Object.entries(branch.env).filter(([name]) => Object.hasOwn(before?.env ?? {}, name));
    const now = { ...Object.fromEntries(inherited), ...worker.env, ...(!before && assignedIn(worker.start)) };
    return { key, was: { ...base.env, ...before?.env }, now, where: ` in ${key}`, isNew: !before };
  });
  return [{ key: "service.env", was: base.env, now: branch.env, where: "", isNew: false }, ...workers];
}

function wiredIn(project: Project): string[] {
  const { service } = project.config;
  const texts = [service, ...service.workers].flatMap(({ start, env }) => [start, ...Object.values(env)]);
  return [...texts, ...templatesOf(project)].flatMap(dependenciesIn);
}

/** A variable may be renamed, as long as the proxy's address still reaches the service. */
function findUnwired(base: Project, branch: Project): Change[] {
  const remains = (name: string): boolean => branch.config.dependencies.some((other) => other.name === name);
  // A new worker may well have another store under the service's name for it.
  const isExcused = ({ isNew }: Variables, now: string): boolean => isNew && dependenciesIn(now).length > 0;
  const repointed = variablesOf(base.config, branch.config).flatMap((variables) =>
    Object.entries(variables.now).flatMap(([variable, now]) =>
      dependenciesIn(variables.was[variable] ?? "")
        .filter((name) => remains(name) && !dependenciesIn(now).includes(name) && !isExcused(variables, now))
        .map((name) => ({
          name,
          what: `${variable}${variables.where} no longer leads to ${name} through its proxy`,
          now: respell(now),
        })),
    ),
  );
  const accounted = [...wiredIn(branch), ...repointed.map(({ name }) => name)];
  const dropped = [...new Set(wiredIn(base))].filter((name) => remains(name) && !accounted.includes(name));
  return [
    ...repointed.map(({ what, now }): Change => ({ what, now, unshown: true })),
    ...dropped.map((name) => ({ what: `The service is no longer given the address of ${name}'s proxy` })),
  ];
}

/** A cache that outlives the process would keep every start after the first from being cold. */
function findKeptWarm(base: Config, branch: Config): Change[] {
  const isFresh = (text = ""): boolean =>
    parseTemplate(text).some((part) => typeof part !== "string" && part.name === "tmp");
  return Object.entries(branch.service.env)
    .filter(([name, now]) => isFresh(base.service.env[name]) && !isFresh(now))
    .map(([name, now]) => ({
      what: `${name} no longer leads into tmp, which is empty at each start`,
      now,
      unshown: true,
    }));
}

function findTellingVariables(base: Config, branch: Config): Change[] {
  return variablesOf(base, branch).flatMap(({ key, was, now: all, where }) =>
    Object.entries(respell(all))
      .filter(([name, value]) => value !== respell(was[name]) && isTelling(name, value, branch))
      .map(
        ([name, now]): Change => ({
          what: `${name} in ${key} can tell the ${where ? "worker" : "service"} that this is a drill`,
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
