import { readdirSync, readFileSync, realpathSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { codeOf, messageOf, UsageError } from "../../core/errors.js";
import { textOfFile } from "../../core/text-of-file.js";
import { Repository } from "../../guard/git.js";
import { findProgram, isExecutable } from "../../process/programs.js";
import { CONFIG_NAMES, findConfig } from "../../project/discover.js";
import { createFile, replaceFile } from "../../project/save.js";
import { shellQuote } from "../../util/text.js";
import type { Agent } from "./agents/agent.js";
import { withFallback } from "./fallback.js";
import { type IsOurs, withHook, withoutHook } from "./settings.js";

export interface HookOptions {
  cwd: string;
  config?: string;
  base?: string;
  /** How long a verification may take, in seconds. */
  timeout: number;
}

/** The agent waits this much longer than the hook does, so that a slow run is reported and not waved through. */
const GRACE_SECONDS = 30;

interface Site {
  /** The top of the repository, where agents look for settings; outside one, the project's folder. */
  top: string;
  root: string;
  isRepository: boolean;
  /** The flag that leads from `top` to the project. */
  projectFlag: string;
}

function findSite({ cwd, config }: Pick<HookOptions, "cwd" | "config">): Site {
  const path = findConfig(cwd, config);
  const root = realpathSync(dirname(path));
  const repository = Repository.find(root);
  const top = repository?.top ?? root;
  const project = relative(top, CONFIG_NAMES.includes(basename(path)) ? root : join(root, basename(path)));
  const projectFlag = project && ` --project ${shellQuote(project.replaceAll(sep, "/"))}`;
  return { top, root, isRepository: repository !== undefined, projectFlag };
}

/** A command that starts firedrill, and if possible one that holds on a colleague's machine too. */
function launcher({ top, root, isRepository }: Site): string {
  for (let folder = root; isRepository && folder.startsWith(top); folder = dirname(folder)) {
    const bin = join(folder, "node_modules", ".bin", "firedrill");
    if (isExecutable(bin)) return `"$(git rev-parse --show-toplevel)"/${shellQuote(relative(top, bin))}`;
    if (folder === top) break;
  }
  const self = realpathSync(process.argv[1] ?? "");
  const installed = findProgram(["firedrill"], process.env);
  // npx puts a package on the PATH for one run only.
  const isGlobal = installed && !installed.includes("node_modules") && realpathSync(installed) === self;
  return isGlobal ? "firedrill" : `${shellQuote(process.execPath)} ${shellQuote(self)}`;
}

function recognizer(agent: Agent, { projectFlag }: Site): IsOurs {
  return (command) => command.includes(` hook run ${agent.name}${projectFlag} --timeout `);
}

function readSettings(top: string, { file }: Agent): string | undefined {
  try {
    return textOfFile(readFileSync(join(top, file)), file);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    if (error instanceof UsageError) throw error;
    throw new UsageError(`The file cannot be read: ${messageOf(error)}.`, { at: { file } });
  }
}

/** Adds the hook to the agent's settings, or brings it up to date. Returns what to tell the user. */
export function installHook(agent: Agent, options: HookOptions): string {
  const site = findSite(options);
  const { top, projectFlag } = site;
  const { base, timeout } = options;
  if (base !== undefined) Repository.open(top).mergeBase(base);
  const flags = `${projectFlag} --timeout ${timeout}s${base === undefined ? "" : ` --base ${shellQuote(base)}`}`;
  const command = withFallback(agent, `${launcher(site)} hook run ${agent.name}${flags}`);

  const text = readSettings(top, agent);
  const edited = withHook(text ?? "", agent, agent.entry(command, timeout + GRACE_SECONDS), recognizer(agent, site));
  const path = relative(options.cwd, join(top, agent.file));
  if (edited === text) return `${path} already has the hook.`;
  if (text === undefined) createFile(top, agent.file, edited);
  else replaceFile(top, agent.file, Buffer.from(edited));
  return `Added the hook to ${path}. ${agent.title} is now sent back to work while verify fails.\n${agent.afterInstall}`;
}

/** Takes the hook out again, with the file and its folder if they held nothing else and neither is a link. */
export function uninstallHook(agent: Agent, options: Pick<HookOptions, "cwd" | "config">): string {
  const site = findSite(options);
  const file = join(site.top, agent.file);
  const path = relative(options.cwd, file);
  const text = readSettings(site.top, agent);
  const edited = text && withoutHook(text, agent, recognizer(agent, site));
  if (edited === text) return `${path} has no hook for this project.`;
  const isLinked = realpathSync(file) !== file;
  if (edited === undefined && !isLinked) {
    rmSync(file);
    if (readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
  } else replaceFile(site.top, agent.file, Buffer.from(edited ?? `${JSON.stringify(agent.preamble ?? {})}\n`));
  return `Removed the hook from ${path}.`;
}
