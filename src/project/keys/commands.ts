/** The keys that the service and its workers have alike. */

import * as z from "zod";
import type { Span } from "../../core/errors.js";
import { judgedIn, keepBranch } from "../../policy/common.js";
import { respell } from "../../policy/respell.js";
import { type Key, key } from "../../schema/key.js";
import { readCommand } from "../../schema/names.js";
import { readTexts } from "../../schema/place.js";
import { scalar, words } from "../../schema/values.js";
import { dependenciesIn } from "../world-names.js";

export function startKey<Whole extends { at: Span }>(description: string): Key<string, Whole> {
  return key({
    schema: words.describe(description),
    read: readCommand,
    policy: {
      compare(before, after, { name, branch: { at } }) {
        const [was, now] = [before, after].map((command) => respell(command.trim()));
        return was === now ? [] : [{ what: `${name} was repointed`, was, now, at }];
      },
      tighten: keepBranch,
    },
  });
}

export function envKey(description: string): Key<Record<string, string>> {
  return key({
    schema: z.record(z.string(), scalar).default({}).describe(description),
    read: readTexts,
    policy: {
      ...judgedIn("guard/compare/wiring.ts"),
      tighten(was, now) {
        const addresses = Object.entries(was).filter(([, value]) => dependenciesIn(value).length > 0);
        return { ...now, ...Object.fromEntries(addresses) };
      },
    },
  });
}
