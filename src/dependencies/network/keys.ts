import type { ServerOptions } from "../../model/config.js";
import { identifying, unguarded } from "../../policy/common.js";
import { type Keys, key, type RawMapping } from "../../schema/key.js";
import { readCommand, readTemplate } from "../../schema/names.js";
import { errorAt, type Place, withNames } from "../../schema/place.js";
import { flag, words } from "../../schema/values.js";

export const SERVER_KEYS: Keys<ServerOptions> = {
  url: key({
    schema: words
      .optional()
      .describe(
        "The address of a server that is already running. With `start`, it gives only the scheme, login and path.",
      ),
    read: readTemplate,
    policy: identifying(),
  }),
  remote: key({
    schema: flag.optional().describe("Allows a `url` whose host is not loopback."),
    policy: unguarded("it only allows a `url`, which is guarded"),
  }),
  start: key({
    schema: words
      .optional()
      .describe("A shell command that starts it on `PORT`. Its `${{ tmp }}` is an empty folder of its own."),
    read: (command, place) => readCommand(command, withNames(place, ["port", "tmp"])),
    policy: identifying((command) => command.trim()),
  }),
};

/** For a key that says how firedrill is to provide the server. */
export function checkIsProvided(place: Place, { url, start }: RawMapping): void {
  if (url ?? start) throw errorAt(place, `"${place.path.at(-1)}" cannot be combined with "url" or "start".`);
}
