import { basename, relative } from "node:path";
import { Child } from "../../process/child.js";
import type { Log } from "../../process/log.js";
import { findEnvFiles } from "./find-env-files.js";
import type { Isolation } from "./isolation.js";
import type { StandIns } from "./survey.js";
import type { Covers, View } from "./view.js";

export interface ShellCommand {
  /** `The setup command`, to begin a sentence. */
  subject: string;
  command: string;
  /** The variables that `command` takes its values from. */
  env: NodeJS.ProcessEnv;
  standIns: StandIns;
  /** Whether it is meant to end by itself. */
  isBrief?: boolean;
  log?: Log;
}

/** The one way in which a command of the user's is started. Each world has one, with its own view of the project. */
export class Launcher {
  #view: View | undefined;
  #shown: Covers = new Map();

  /** With `seeds`, what its commands write into the project is there for those of every later launcher. */
  constructor(
    private readonly isolation: Isolation,
    private readonly seeds = false,
  ) {}

  environment(standIns: StandIns): NodeJS.ProcessEnv {
    return this.isolation.survey.environment(standIns);
  }

  async start({ subject, command, env, standIns, isBrief = false, log }: ShellCommand): Promise<Child> {
    const { root, survey, views, covered, tripwire, signal } = this.isolation;
    await this.show(standIns);
    // A package that finds the real `.env` by its own path, as Prisma's client does, leaves alone what is already set.
    const defaults = covered.filter((path) => views?.isLeaky && basename(path) === ".env");
    const early = Object.assign(
      survey.defaults(standIns),
      ...defaults.map((path) => survey.replacedIn(path, standIns)),
    );
    const plain = { command, cwd: root, env: { ...early, ...this.environment(standIns), ...env } };
    const launch = this.#view?.enter(plain) ?? plain;
    const spawn = (): Child => {
      signal.throwIfAborted();
      return new Child(launch.command, { cwd: launch.cwd, env: launch.env, log });
    };
    return tripwire ? tripwire.follow(spawn, subject, isBrief) : spawn();
  }

  /** Has the `.env` files hold these addresses. */
  async show(standIns: StandIns): Promise<void> {
    const { survey, views, covered } = this.isolation;
    this.#view ??= await views?.open(this.seeds);
    this.#shown = new Map(covered.map((path) => [path, survey.text(path, standIns)]));
    await this.#view?.show(this.#shown);
  }

  /**
   * After `setup`, which may make a `.env` file or add to one: later commands get that, with their own addresses. What
   * any other command writes to a covered file is dropped.
   */
  async keepEnvFiles(): Promise<void> {
    const { survey, top, root, views, note } = this.isolation;
    const files = await (this.#view?.envFiles() ?? findEnvFiles(top));
    const untouched = (path: string, text?: string): boolean => this.#shown.get(path) === text;
    for (const { path, text = "" } of views?.isLeaky ? [] : files) {
      if (this.#shown.has(path) || !this.#holdsStandIn(text)) continue;
      const message =
        "`setup` wrote this file from a covered one, so it holds addresses that end with this run. Correct it before you use it.";
      note({ message, file: relative(root, path) });
    }
    await this.isolation.take(
      files.map(
        (file) => (untouched(file.path, file.text) && survey.files.find(({ path }) => path === file.path)) || file,
      ),
    );
  }

  async close(): Promise<void> {
    await this.#view?.close();
  }

  /** Whether the text has a line that is only in a cover, and not in any real file. */
  #holdsStandIn(text: string): boolean {
    const linesOf = (texts: string[]): Set<string> => new Set(texts.flatMap((it) => it.split(/[\r\n]+/)));
    const real = linesOf(this.isolation.survey.files.map((file) => file.text ?? ""));
    const shown = linesOf([...this.#shown.values()]);
    return [...linesOf([text])].some((line) => shown.has(line) && !real.has(line));
  }
}
