import * as z from "zod";
import { hasEffects } from "../../criteria/effects.js";
import type { CommonOptions, DependencyConfig } from "../../model/config.js";
import { type Key, key } from "../../schema/key.js";
import { errorAt, type Place, within } from "../../schema/place.js";
import { requestLine, splitRequestLine, words } from "../../schema/values.js";
import { describeRequest } from "../../util/http.js";

type Ignored = CommonOptions["ignoreEffects"];

function readEntry(entry: string, type: unknown, place: Place): string {
  const isRequest = requestLine.safeParse(entry).success;
  if (type === "http" && isRequest && !entry.includes("?")) return describeRequest(splitRequestLine(entry));
  if (type === "command" || type === "smtp" || type === "redis" || (type === "postgres" && !isRequest))
    return entry.trim();
  if (type === "s3" && /^objects(\.(key|size|type))?$/.test(entry)) return entry;
  if (type === "s3") throw errorAt(place, `"${entry}" must be objects.key, objects.size or objects.type.`);
  if (type === "http")
    throw errorAt(place, `"${entry}" must be a method and a path with no query, such as POST /search.`);
  if (type === "postgres") throw errorAt(place, `"${entry}" must be a table or a column, such as users.last_seen.`);
  throw errorAt(
    place,
    `The effects of the type ${type} are not read, so there is no "${entry}" to leave out.`,
    "Write `ignoreEffects: true`.",
  );
}

/** What `now` leaves out and `was` did not. */
function added(was: Ignored = [], now: Ignored = []): Ignored {
  if (was === true) return [];
  return now === true ? true : now.filter((entry) => !was.includes(entry));
}

export const IGNORE_EFFECTS_KEY: Key<Ignored, DependencyConfig> = key({
  schema: z
    .union([z.boolean(), words, z.array(words)], "must be true, or a list")
    .optional()
    .describe(
      "Effects that are neither recorded nor compared: `true` for all, or a list such as `[events, users.last_seen]` or `[POST /search]`.",
    ),
  read(raw, place, { type }) {
    if (/^(true|false)$/i.test(String(raw)) && !Array.isArray(raw))
      return String(raw).toLowerCase() === "true" || undefined;
    if (!Array.isArray(raw)) return [readEntry(String(raw), type, place)];
    return raw.map((entry, index) => readEntry(entry, type, within(place, index)));
  },
  policy: {
    compare(was, now, { base }) {
      const more = hasEffects(base) ? added(was, now) : [];
      return more === true
        ? [{ what: "its effects are now ignored" }]
        : (more ?? []).map((entry) => ({ what: `its effects on ${entry} are now ignored` }));
    },
    tighten(was, now) {
      if (was === true || now === true) return was === true ? now : was;
      return now?.filter((entry) => was?.includes(entry));
    },
  },
});
