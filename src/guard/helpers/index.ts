/**
 * The files behind `run` steps and dependencies. They judge the service as the drills do, so the branch may not edit
 * them. The run itself uses the branch's version of them.
 */

import { dependencyType } from "../../dependencies/index.js";
import type { Project, ReadFile } from "../../model/config.js";
import type { Loosening } from "../../policy/change.js";
import { CONFIG_NAMES, isDrillName } from "../../project/discover.js";
import { stepType } from "../../steps/index.js";
import { sha256 } from "../../util/digest.js";
import { shorten } from "../../util/text.js";
import { essenceOf, isPointerTo } from "./essence.js";
import { type Mention, type Part, TIE } from "./mentions.js";
import { codeBesides, namedBy, nameOf, type Reach, reachOf } from "./reach.js";
import { type Listing, Sources } from "./sources.js";

const MAX_COMMAND_LENGTH = 80;

/** What `setup` names is not all the service's: it may also make a check executable, or compile it. */
const BUILDS_SERVICE = /migrat|schema|\.(sql|go)$/i;

/** `setup` is not among them: like `start`, it is the service's own. */
function helperCommands({ config, drills }: Project): string[] {
  const steps = [...config.before, ...drills.flatMap(({ scenarios }) => scenarios.flatMap(({ steps }) => steps))];
  const commands = [
    ...steps.flatMap((step) => stepType(step).guard.script?.(step) ?? []),
    ...config.dependencies.flatMap((one) => one.start ?? dependencyType(one.type)?.script?.(one) ?? []),
  ];
  return [...new Set(commands.map((command) => command.trim()))].sort();
}

/** Whether other comparisons judge the file, or only a part of it is run, or it is a page that code refers to. */
function isLeftOut({ file, task, tie }: Mention, { config }: Project): boolean {
  const isManifest = !task && /(^|\/)package(-lock)?\.json$/.test(file);
  const isPage = file.endsWith(".md") && tie === TIE.mentioned;
  return isManifest || isPage || isDrillName(file) || [...CONFIG_NAMES, config.file, config.openapi].includes(file);
}

function contentOf({ file, task }: Part, read: ReadFile): string | undefined {
  const bytes = read(file);
  const text = bytes && essenceOf(file, bytes);
  return text !== undefined && task ? task.runner.commandsOf(text, task.name) : text;
}

function isEdited(part: Part, base: Project, branch: Project): boolean {
  const [was, now] = [base.read(part.file), branch.read(part.file)];
  return !(was && now && isPointerTo(was, now)) && contentOf(part, base.read) !== contentOf(part, branch.read);
}

/**
 * Of the edited parts, those that are not the service's own code too, which a branch is there to change. The service's
 * entry file counts as a helper if a step runs it, and `start` names it only through a build or a settings file.
 */
function helpersAlone(
  edited: Mention[],
  helpers: Reach,
  { config: { service } }: Project,
  sources: Sources,
): Mention[] {
  const setup = namedBy(service.setup ?? "", sources);
  const builds = [...reachOf(setup, sources)].filter(([name]) => BUILDS_SERVICE.test(name));
  const starts = [service, ...service.workers].flatMap(({ start }) => namedBy(start, sources));
  const own = [...starts, ...builds.map(([, part]) => part)];
  const started = reachOf(own, sources);
  const isScript = (name: string): boolean =>
    helpers.get(name)?.tie === TIE.named && (started.get(name)?.tie ?? 0) < TIE.imported;
  const beyond = (parts: Mention[], first: Mention[]): Mention[] => {
    const shared = reachOf(first, sources, isScript);
    return parts.filter((part) => !shared.has(nameOf(part)));
  };
  const left = beyond(edited, [...own, ...setup]);
  if (left.every((part) => isScript(nameOf(part)))) return left;
  // `start` may run a build's output, or load its routes by folder, so any other code counts as the service's.
  return beyond(left, codeBesides(helpers, sources));
}

export function compareHelpers(base: Project, branch: Project, listing: Listing): Loosening[] {
  const sources = new Sources(base.read, listing);
  const commands = helperCommands(base);
  const reachOfAll = (some: string[]): Reach =>
    reachOf(
      some.flatMap((command) => namedBy(command, sources)),
      sources,
    );
  const helpers = reachOfAll(commands);
  const edited = [...helpers.values()].filter((part) => !isLeftOut(part, base) && isEdited(part, base, branch));
  if (edited.length === 0) return [];

  const reaches = commands.map((command) => reachOfAll([command]));
  return helpersAlone(edited, helpers, base, sources).map((part) => {
    const command = commands.find((_, index) => reaches[index]?.has(nameOf(part))) ?? "";
    const contents = [base, branch].map(({ read }) => contentOf(part, read));
    const fate = contents[1] === undefined ? "deleted" : contents[1].trim() === "" ? "emptied" : "changed";
    const [was, now] = contents.map((text) => text && sha256(text));
    const what = `${nameOf(part)}, which \`${shorten(command, MAX_COMMAND_LENGTH)}\` runs, was ${fate}`;
    return { what, was, now, unshown: true, at: { file: part.file } };
  });
}
