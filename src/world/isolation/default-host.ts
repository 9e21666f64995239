/** Without a host, Postgres clients go to this machine's own server, and `psql` by a socket that nothing can watch. */
import type { Config } from "../../model/config.js";
import { type Redirect, referencesIn } from "./redirects.js";
import { companionsOf, type FieldsOf, NOWHERE } from "./replacements.js";

/**
 * The variables that give those clients another default. `given` has the values of `service.env` that need no world.
 *
 * Where the shell or a `.env` file sets `PGHOST` or `PGPORT`, they lead to the dependency. Otherwise `PGHOST` leads
 * nowhere. It is not set if `service.env` has a Postgres URL with no host, or gives the dependency's port without its
 * host, since the service then relies on the default.
 */
export function defaultHost(
  { service, dependencies }: Config,
  given: Record<string, string>,
  redirects: Redirect[],
  fieldsOf: FieldsOf,
): NodeJS.ProcessEnv {
  const servers = dependencies.filter(({ type }) => type === "postgres");
  // Only a server's own `start` command gets fields without a `url`. It may set the server up through its socket.
  const startsOne = servers.map(fieldsOf).some((fields) => fields && !fields.url);
  const isMeant = Object.values(given).some((value) => /^postgres[\w+]*:\/\/([^/]*@)?\//.test(value));
  if (servers.length === 0 || startsOne || isMeant) return {};

  // Most loaders leave alone what is already set, so what a file would set has to be set here.
  const replaced = redirects
    .filter(({ variable }) => !variable.isDormant)
    .map((redirect) => Object.fromEntries(companionsOf(redirect, fieldsOf)))
    .find(({ PGHOST }) => PGHOST);
  if (replaced) return replaced;

  const used = Object.values(service.env).flatMap(referencesIn);
  const byPortAlone = servers.some(({ name }) => used.includes(`${name}.port`) && !used.includes(`${name}.host`));
  return byPortAlone ? {} : { PGHOST: NOWHERE };
}
