/** The servers to which no child of ours may connect. */
import { relative } from "node:path";
import type { Span } from "../../core/errors.js";
import type { Project } from "../../model/config.js";
import type { Address } from "../../process/addresses.js";
import { isTaken } from "../../process/ports.js";
import { isLocalhost } from "../../util/host.js";
import { readUrl } from "./connection-strings.js";
import type { Redirection } from "./redirects.js";
import { storeNamedIn, USUAL_PORTS } from "./store-names.js";
import { type StoreVariable, storeVariablesIn, type Variable } from "./store-variables.js";
import type { Forbidden } from "./tripwire.js";

function isLocal({ host }: Address): boolean {
  return isLocalhost(host) || host === "0.0.0.0";
}

function keyOf(address: Address): string {
  return `${isLocal(address) ? "" : address.host} ${address.port}`;
}

/** Whether a server may be there. On this machine that is found out by binding its port, so it is not contacted. */
export async function mayBeServed(address: Address): Promise<boolean> {
  return !isLocal(address) || isTaken(address.port);
}

export function placeOf({ path, line }: Variable, root: string): Span | undefined {
  return path === undefined ? undefined : { file: relative(root, path), line };
}

/** The addresses that the config gives in so many words: in `service.env`, and as a dependency's `url`. */
function namedAddresses(given: Record<string, string>, urls: { type: string; url: string }[]): Address[] {
  const variables = storeVariablesIn(Object.entries(given).map(([name, value]) => ({ name, value })));
  const running = urls.flatMap(({ type, url }) =>
    readUrl(url).locations.map(({ host, port = USUAL_PORTS[type] ?? 0 }) => ({ host, port })),
  );
  return [...variables.flatMap(({ addresses }) => addresses), ...running];
}

/** `given` has those values of `service.env` that do not depend on a world, and `urls` the dependencies that are already running. */
export async function forbiddenServers(
  { root, config }: Project,
  { redirects, overridden, undeclared }: Redirection,
  given: Record<string, string>,
  urls: { type: string; url: string }[],
): Promise<Forbidden[]> {
  const withheld = ({ variable, addresses, store }: StoreVariable, type = store): Forbidden[] => {
    const source = variable.path === undefined ? "your environment" : relative(root, variable.path);
    const what = `the ${type} server that ${variable.name || "a URL"} names in ${source}`;
    return addresses
      .filter((address) => !variable.isDormant || isLocal(address))
      .map((address) => ({ ...address, what, at: placeOf(variable, root), wasWithheld: !variable.isDormant }));
  };
  const usual = config.dependencies.flatMap(({ type, at }): Forbidden[] => {
    const port = type === "smtp" ? 25 : storeNamedIn(type) && USUAL_PORTS[type];
    return port ? [{ host: "localhost", port, what: `this machine's own ${type} server`, at, wasWithheld: false }] : [];
  });
  const all = [
    ...redirects.flatMap((redirect) => withheld(redirect, redirect.dependency.type)),
    ...overridden.flatMap((variable) => withheld(variable)),
    ...usual,
  ].sort((a, b) => Number(b.wasWithheld) - Number(a.wasWithheld));

  const announced = undeclared.filter(({ variable }) => !variable.isDormant).flatMap(({ addresses }) => addresses);
  const seen = new Set([...namedAddresses(given, urls), ...announced].map(keyOf));
  const forbidden: Forbidden[] = [];
  for (const server of all) {
    if (!seen.has(keyOf(server)) && (await mayBeServed(server))) forbidden.push(server);
    seen.add(keyOf(server));
  }
  return forbidden;
}
