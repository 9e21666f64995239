/** Decides, for each variable that leads to a store, which dependency stands in for it. */

import { parseTemplate } from "../../core/template.js";
import type { Config, DependencyConfig } from "../../model/config.js";
import { readName, storeNamedIn } from "./store-names.js";
import { isLocator, type StoreVariable } from "./store-variables.js";

export interface Redirect extends StoreVariable {
  dependency: DependencyConfig;
}

export interface Redirection {
  redirects: Redirect[];
  /** Addresses of stores for which the config has no dependency. */
  undeclared: StoreVariable[];
  /** Addresses that `service.env` replaces with a value of its own. */
  overridden: StoreVariable[];
}

/** The names that a value of `service.env` refers to, such as `db.url`. */
export function referencesIn(text: string): string[] {
  return parseTemplate(text).flatMap((part) => (typeof part === "string" ? [] : part.name));
}

/** By name, the dependency whose address or login `service.env` gives a variable. */
export function wiredVariables({ service, dependencies }: Config): Map<string, DependencyConfig> {
  return new Map(
    Object.entries(service.env).flatMap(([variable, text]): [string, DependencyConfig][] => {
      const owners = referencesIn(text).map((name) => name.split(".")[0]);
      const dependency = dependencies.find(({ name }) => owners.includes(name));
      return dependency ? [[variable, dependency]] : [];
    }),
  );
}

function canStandIn({ type }: DependencyConfig, store: string): boolean {
  if (store === "cache") return type === "redis";
  return store === "database" ? type !== "redis" && storeNamedIn(type) !== undefined : type === store;
}

function shareAddress(a: StoreVariable, b: StoreVariable): boolean {
  return a.addresses.some((one) => b.addresses.some(({ host, port }) => host === one.host && port === one.port));
}

function withoutOtherReadings(all: StoreVariable[], { dependencies }: Config): StoreVariable[] {
  const met = all.filter(
    ({ needsDependency, store }) => needsDependency && dependencies.some(({ type }) => type === store),
  );
  const taken = new Set(met.map(({ variable }) => variable));
  return [...all.filter(({ needsDependency, variable }) => !needsDependency && !taken.has(variable)), ...met];
}

/** `given` has those values of `service.env` that do not depend on a world. */
export function planRedirection(all: StoreVariable[], config: Config, given: Record<string, string>): Redirection {
  const found = withoutOtherReadings(all, config);
  const wired = wiredVariables(config);
  const wiredFound = found.filter(({ variable }) => wired.has(variable.name));
  const named = Object.keys(config.service.env).map((name) => ({ name, ...readName(name) }));

  /** The one that `service.env` chose for a related variable, or else the first of the type. */
  function dependencyFor(it: StoreVariable): DependencyConfig | undefined {
    const related = [
      it.variable.name,
      ...wiredFound.filter(({ variable }) => variable.value === it.variable.value).map(({ variable }) => variable.name),
      ...named.filter(({ family }) => family && family === it.family).map(({ name }) => name),
      ...wiredFound.filter((other) => shareAddress(it, other)).map(({ variable }) => variable.name),
    ];
    const candidates = [...related.flatMap((name) => wired.get(name) ?? []), ...config.dependencies];
    return candidates.find((dependency) => canStandIn(dependency, it.store));
  }

  /** A host that `service.env` gives in so many words takes its port and login with it. */
  function isOnPurpose({ variable, family, spelling }: StoreVariable): boolean {
    if (given[variable.name] === variable.value) return true;
    const relatives = spelling || !family ? [] : named.filter((other) => other.family === family);
    const givesHost = relatives.some(({ name, part }) => (part === "host" || part === "address") && given[name]);
    return givesHost && !relatives.some(({ name }) => wired.has(name));
  }

  /** A login is replaced only together with a host or port: beside a URL that holds its own, it is some other setting. */
  const located = new Set(
    [
      ...found.filter(({ part, spelling }) => (spelling ? spelling.text.startsWith("jdbc:") : isLocator(part))),
      ...named.filter(({ part }) => part === "host" || part === "port"),
    ].map(({ family }) => family),
  );

  const plan: Redirection = { redirects: [], undeclared: [], overridden: [] };
  for (const it of found.filter(
    (it) => !isOnPurpose(it) && (isLocator(it.part) || it.store === "s3" || located.has(it.family)),
  )) {
    const dependency = dependencyFor(it);
    if (dependency) plan.redirects.push({ ...it, dependency });
    else if (it.variable.name in config.service.env) plan.overridden.push(it);
    else if (isLocator(it.part) && it.part !== "port") plan.undeclared.push(it);
  }
  return plan;
}
