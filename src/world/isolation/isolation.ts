/** Keeps every command of a run away from the stores that the config does not name. */
import { realpathSync } from "node:fs";
import { UsageError } from "../../core/errors.js";
import type { Config, Project } from "../../model/config.js";
import type { Note } from "../../model/report.js";
import { HAS_PROCFS } from "../../process/procfs.js";
import { givenEnv, inheritedEnv, runningUrls } from "../environment.js";
import { copiedViews } from "./copied-views.js";
import { type EnvFile, findEnvFiles, topOf } from "./find-env-files.js";
import { forbiddenServers, mayBeServed, placeOf } from "./forbidden.js";
import { mountedViews } from "./mounted-views.js";
import { notesOn } from "./notes.js";
import { Survey } from "./survey.js";
import { describeForbidden, Tripwire } from "./tripwire.js";
import type { Views } from "./view.js";

/** In a user namespace no program can gain privileges, which these need to. */
function needsPrivileges(config: Config): boolean {
  const { service, dependencies } = config;
  const commands = [
    service.start,
    ...service.workers.map(({ start }) => start),
    service.setup,
    service.migrate,
    service.install,
    ...dependencies.map(({ start }) => start),
  ];
  return process.getuid?.() !== 0 && commands.some((command) => /\b(sudo|doas|podman)\s/.test(command ?? ""));
}

/** The files to cover. An example or a comment counts only if a server may be at its address. */
async function exposedFiles({ exposed, plan }: Survey): Promise<string[]> {
  const paths = new Set(exposed.filter(({ isDormant }) => !isDormant).map(({ path }) => path));
  for (const { variable, addresses } of [...plan.redirects, ...plan.overridden]) {
    for (const address of paths.has(variable.path) ? [] : addresses) {
      if (await mayBeServed(address)) paths.add(variable.path);
    }
  }
  return [...paths].filter((path) => path !== undefined);
}

export class Isolation {
  /** The project's folder, with no link in its path. */
  readonly root: string;
  readonly top: string;
  survey: Survey;
  /** The files that commands must not see as they are. */
  covered: string[] = [];
  /** Unset while there is nothing to cover. */
  views: Views | undefined;
  tripwire: Tripwire | undefined;
  readonly #breach = new AbortController();
  /** The run's own, which also aborts when a child connects to a forbidden server. */
  readonly signal: AbortSignal;

  constructor(
    private readonly project: Project,
    signal: AbortSignal,
    readonly note: (note: Note) => void,
    private readonly inherited = inheritedEnv(),
  ) {
    this.root = realpathSync(project.root);
    this.top = topOf(this.root);
    this.project = { ...project, root: this.root };
    this.signal = AbortSignal.any([signal, this.#breach.signal]);
    this.survey = this.#surveyOf([]);
  }

  /** Throws if the commands cannot be kept from a store's address. */
  async begin(): Promise<void> {
    await this.take(await findEnvFiles(this.top));
    const { project, survey } = this;
    if (!HAS_PROCFS) return;
    const forbidden = await forbiddenServers(
      project,
      survey.plan,
      givenEnv(project.config),
      runningUrls(project.config),
    );
    if (forbidden.length > 0) this.tripwire = new Tripwire(forbidden, (error) => this.#breach.abort(error));
  }

  /** Has commands run in a copy of the project from now on. Gives the reason if there can be none. */
  async moveToCopy(): Promise<string | undefined> {
    const copied = await copiedViews(this.top);
    if (typeof copied === "string") return copied;
    this.views = copied;
    return undefined;
  }

  /** Goes by these `.env` files from now on. */
  async take(files: EnvFile[]): Promise<void> {
    const survey = this.#surveyOf(files);
    const covered = [...new Set([...this.covered, ...(await exposedFiles(survey))])];
    if (covered.length > 0) this.views ??= await this.#chooseViews(survey, covered);
    for (const note of notesOn(survey, this.project)) this.note(note);
    this.survey = survey;
    this.covered = covered.filter((path) => files.some((file) => file.path === path));
  }

  /** To be called while no command runs. Throws if one has connected to a forbidden server. */
  async check(): Promise<void> {
    const visited = this.#breach.signal.aborted
      ? []
      : await this.tripwire?.review().catch((error: unknown) => this.#breach.abort(error));
    this.#breach.signal.throwIfAborted();
    for (const server of visited ?? []) {
      const message = `Something connected to ${describeForbidden(server)}, too briefly to see whether it was a command of this run.`;
      this.note({ message, ...server.at });
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.tripwire?.close(), this.views?.close()]);
  }

  #surveyOf(files: EnvFile[]): Survey {
    const { config } = this.project;
    return new Survey(config, givenEnv(config), this.inherited, files);
  }

  async #chooseViews({ exposed }: Survey, covered: string[]): Promise<Views> {
    const mounted = needsPrivileges(this.project.config)
      ? "a command needs privileges that it would lack in a namespace"
      : await mountedViews(this.top, covered, this.signal);
    if (typeof mounted !== "string") return mounted;
    const copied = await copiedViews(this.top);
    const culprit = exposed.find(({ path }) => path === covered[0]);
    const at = culprit && placeOf(culprit, this.root);
    if (typeof copied !== "string") {
      this.note({
        message: `To hide the addresses in this file, commands ran in a copy of the project: ${mounted}.`,
        file: at?.file,
      });
      return copied;
    }
    throw new UsageError(
      `This file holds a store's address, and commands cannot be kept from reading it: ${mounted}, and ${copied}. Nothing was run.`,
      {
        at,
        next: "Remove one of those obstacles, or move the address from the file to your shell, where firedrill can replace it.",
      },
    );
  }
}
