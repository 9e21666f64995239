/** Every store's address that a command could come by, and the same places as a command is to see them. */

import type { Config } from "../../model/config.js";
import { groupBy } from "../../util/group.js";
import { isSealed } from "./connection-strings.js";
import { defaultHost } from "./default-host.js";
import { type Entry, isExample, readEntries } from "./env-file.js";
import type { EnvFile } from "./find-env-files.js";
import { planRedirection, type Redirect, type Redirection, referencesIn, wiredVariables } from "./redirects.js";
import { companionsOf, type FieldsOf, replacedValue } from "./replacements.js";
import { readName } from "./store-names.js";
import { storeVariablesIn, type Variable } from "./store-variables.js";

type FileVariable = Entry & Variable;

/** What one command gets in place of the real thing. */
export interface StandIns {
  fieldsOf: FieldsOf;
  /** The rendered `service.env`, with `PORT`. These win wherever they occur. */
  named: Readonly<Record<string, string>>;
}

/** Files are handled with one character for each byte. */
function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export class Survey {
  readonly plan: Redirection;
  readonly #inherited: Variable[];
  readonly #files = new Map<string, FileVariable[]>();
  readonly #redirects: ReadonlyMap<Variable, Redirect[]>;

  /** `given` has those values of `service.env` that do not depend on a world. */
  constructor(
    private readonly config: Config,
    private readonly given: Record<string, string>,
    inherited: NodeJS.ProcessEnv,
    readonly files: EnvFile[],
  ) {
    this.#inherited = Object.entries(inherited).map(([name, value = ""]) => ({ name, value }));
    for (const { path, text = "" } of files) {
      const read = (entry: Entry): FileVariable => ({ ...entry, path, isDormant: entry.isComment || isExample(path) });
      this.#files.set(path, readEntries(text).map(read));
    }
    this.plan = planRedirection([this.#inherited, ...this.#files.values()].flatMap(storeVariablesIn), config, given);
    this.#redirects = groupBy(this.plan.redirects, ({ variable }) => variable);
  }

  /** The variables in files that must not be read as they are. What a dependency or `tmp` stands in for may be a store of any kind. */
  get exposed(): Variable[] {
    const { env } = this.config.service;
    const wired = wiredVariables(this.config);
    const overridden = new Set(this.plan.overridden.map(({ variable }) => variable));
    const hasStandIn = (name: string): boolean =>
      !["command", undefined].includes(wired.get(name)?.type) ||
      (Object.hasOwn(env, name) && referencesIn(env[name] ?? "").includes("tmp"));
    const isExposed = (variable: Variable): boolean =>
      this.#redirects.has(variable) || overridden.has(variable) || (variable.value !== "" && hasStandIn(variable.name));
    return [...this.#files.values()].flat().filter(isExposed);
  }

  /** The variables that are named like an address, of which neither the name nor the value tells more. */
  get unreadable(): Variable[] {
    const { redirects, undeclared } = this.plan;
    const known = new Set([...redirects, ...undeclared].map(({ variable }) => variable));
    return [this.#inherited, ...this.#files.values()]
      .flat()
      .filter((it) => isSealed(it.value) && !known.has(it) && !(it.name in this.config.service.env))
      .filter(({ name }) => ["url", "address", "host"].includes(readName(name)?.part ?? ""));
  }

  /** What a command gets unless its environment says otherwise. */
  defaults({ fieldsOf }: StandIns): NodeJS.ProcessEnv {
    return defaultHost(this.config, this.given, this.plan.redirects, fieldsOf);
  }

  /** Our own environment, with every redirect made. */
  environment({ fieldsOf, named }: StandIns): NodeJS.ProcessEnv {
    const own = this.#inherited.map((variable) => [variable.name, this.#valueOf(variable, fieldsOf)]);
    const added = this.#inherited.flatMap((variable) => this.#companionsOf(variable, fieldsOf));
    return { ...Object.fromEntries([...own, ...added].filter(([, value]) => value !== undefined)), ...named };
  }

  /** The replaced variables of one file, which a command can be given beforehand. */
  replacedIn(path: string, { fieldsOf }: StandIns): NodeJS.ProcessEnv {
    const replaced = (this.#files.get(path) ?? []).filter((it) => it.name && !it.isDormant && this.#redirects.has(it));
    return Object.fromEntries(replaced.map((variable) => [variable.name, this.#valueOf(variable, fieldsOf) ?? ""]));
  }

  /** The text of a file, with every redirect made. */
  text(path: string, { fieldsOf, named }: StandIns): string {
    const variables = this.#files.get(path) ?? [];
    const present = new Set(variables.filter(({ isComment }) => !isComment).map(({ name }) => name));
    const respell = (variable: FileVariable): string => {
      const own = named[variable.name];
      const value = own === undefined ? this.#valueOf(variable, fieldsOf) : asBytes(own);
      if (value === variable.value && !this.#redirects.has(variable)) return variable.text;
      const added = this.#companionsOf(variable, fieldsOf)
        .filter(([name]) => !present.has(name))
        .map(([name, other]) => variable.lineLike?.(name, named[name] ?? other));
      return [...added, value === undefined ? "" : variable.respell(value)].join("");
    };
    return variables.map(respell).join("");
  }

  #valueOf(variable: Variable, fieldsOf: FieldsOf): string | undefined {
    return replacedValue(variable.value, this.#redirects.get(variable) ?? [], fieldsOf);
  }

  #companionsOf(variable: Variable, fieldsOf: FieldsOf): [string, string][] {
    return (this.#redirects.get(variable) ?? []).flatMap((redirect) => companionsOf(redirect, fieldsOf));
  }
}
