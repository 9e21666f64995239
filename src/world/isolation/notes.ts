/** What the report says about the addresses that were replaced, and about those that could not be. */

import { relative } from "node:path";
import { dependencyType } from "../../dependencies/index.js";
import type { Config, Project } from "../../model/config.js";
import type { Note } from "../../model/report.js";
import { groupBy, unique } from "../../util/group.js";
import { joinHostPort, withoutBrackets } from "../../util/host.js";
import { placeOf } from "./forbidden.js";
import { isWithheld } from "./replacements.js";
import { isLocator, type StoreVariable } from "./store-variables.js";
import type { Survey } from "./survey.js";

/** One note for the variables of one place that `describe` says the same of. */
function notesBy<T extends Pick<StoreVariable, "variable">>(
  items: T[],
  root: string,
  describe: (item: T) => string,
): Note[] {
  // An address that is only in a comment or an example file gets no note, even if its store is not protected.
  const inForce = items.filter(({ variable }) => !variable.isDormant);
  return [...groupBy(inForce, (item) => `${item.variable.path} ${describe(item)}`).values()].map((group) => {
    const [first] = group;
    const names = unique(group.map(({ variable }) => variable.name || "A URL")).join(", ");
    const place = placeOf(first.variable, root);
    return { message: `${names}${place ? "" : " in your environment"}: ${describe(first)}`, ...place };
  });
}

function unprotected({ store, addresses: [address] }: StoreVariable): string {
  const where = address ? ` at ${joinHostPort(withoutBrackets(address.host), address.port)}` : "";
  return `NOT PROTECTED. The config has no dependency for this store (${store}${where}), so drills can write to the real one. Declare it, or set the variable under \`service.env\`.`;
}

/** A variable that `service.env` names needs no note. */
export function notesOn({ plan, files, unreadable }: Survey, { root, config }: Project): Note[] {
  const unnamed = plan.redirects.filter(
    ({ variable, part }) => isLocator(part) && !(variable.name in config.service.env),
  );
  return [
    ...notesBy(plan.undeclared, root, unprotected),
    ...notesBy(
      unreadable.map((variable) => ({ variable })),
      root,
      () =>
        "NOT PROTECTED. The value is encrypted or kept elsewhere, so commands get it as it is. If it is a store's address, set the variable under `service.env`.",
    ),
    ...files
      .filter(({ text }) => text === undefined)
      .map(({ path }) => ({
        message: "NOT PROTECTED. This is a pipe or is over 1 MiB, so it was not read, and commands see it as it is.",
        file: relative(root, path),
      })),
    ...notesBy(unnamed, root, (redirect) => {
      const instead = isWithheld(redirect)
        ? "is withheld from commands"
        : `is replaced by that of ${redirect.dependency.name}`;
      return `the address of your own ${redirect.dependency.type} server ${instead}. To pass it on purpose, name it under \`service.env\`.`;
    }),
  ];
}

/** A migration that never came to the private store may have gone to another. A cache or a bucket seldom needs one. */
export function unreachedBySetup({ dependencies }: Config, isReached: (name: string) => boolean): Note[] {
  const stores = dependencies.filter(({ type, url, start }) => dependencyType(type)?.stateful && (start ?? !url));
  const unreached = stores.filter(({ name }) => !isReached(name));
  return unreached
    .filter(({ type }) => !["redis", "s3"].includes(type) || unreached.length === stores.length)
    .map(({ name, at }) => ({
      message: `\`setup\` never connected to ${name}. If it is meant to fill that store, it used another server: see where it takes the address from.`,
      ...at,
    }));
}
