import * as z from "zod";
import type { Config } from "../../model/config.js";
import { isSame } from "../../policy/change.js";
import { type Key, key } from "../../schema/key.js";
import { checkTemplates } from "../../schema/names.js";
import { errorAt, readTexts, within, withNames } from "../../schema/place.js";
import { headers, mapping } from "../../schema/values.js";
import { capturedNames } from "../../steps/read.js";
import { lowerCaseKeys } from "../../util/objects.js";

export const STRANGER_KEY: Key<Config["stranger"], Config> = key({
  schema: mapping({
    headers: headers.describe(
      "What signs that user in: `authorization`, `cookie`. It may use the captures of `before`.",
    ),
    vars: z
      .record(z.string(), z.string())
      .optional()
      .describe("That user's own CSRF tokens, by the names under which the owner's are captured."),
  })
    .optional()
    .describe(
      "A second user, who owns nothing. `explore` sends the drills' requests as that user: `{ headers, vars }`.",
    ),
  read(raw, place, { before }) {
    const captured = capturedNames(Array.isArray(before) ? before : []);
    const [here, vars] = [within(withNames(place, captured), "headers"), within(withNames(place, captured), "vars")];
    if (Object.keys(raw.headers).length === 0)
      throw errorAt(here, "The stranger has no header to sign in with.", "Give it an `authorization` or a `cookie`.");
    checkTemplates(here);
    if (raw.vars) checkTemplates(vars);
    return {
      headers: lowerCaseKeys(readTexts(raw.headers, here)),
      ...(raw.vars && { vars: readTexts(raw.vars, vars) }),
    };
  },
  policy: {
    compare(was, now) {
      // To give the stranger CSRF tokens of its own, where it had the owner's, only lets it get further.
      if (!was || (now && isSame(was, { ...now, vars: was.vars && now.vars }))) return [];
      const what = now
        ? "the stranger signs in otherwise, and may be somebody who can do less"
        : "stranger was removed, so ownership is no longer tried";
      return [{ what, was, now, unshown: true }];
    },
    tighten: (was, now) => (was ? { ...now, ...was } : now),
  },
});
