/** The keys under `service`. */

import { isAbsolute, normalize } from "node:path";
import * as z from "zod";
import type { Probe, ServiceConfig } from "../../model/config.js";
import { isSame, lost } from "../../policy/change.js";
import { allowance, judgedIn, keepBranch, unguarded } from "../../policy/common.js";
import { compareKeys, type Policy, tightenKeys } from "../../policy/policy.js";
import { respell } from "../../policy/respell.js";
import { type Key, type Keys, key, readKeys, shapeOf } from "../../schema/key.js";
import { checkTemplates, readCommand } from "../../schema/names.js";
import { errorAt, readTexts, spanOf, within } from "../../schema/place.js";
import { duration, headers, mapping, wholeNumber, words } from "../../schema/values.js";
import { lowerCaseKeys } from "../../util/objects.js";
import { envKey, startKey } from "./commands.js";
import { WORKERS_KEY } from "./workers.js";

const path = z.string().regex(/^\//, "must be a path that starts with /");

/** Any change to that part of a probe. `prefix` is the probe's own name. */
function sameProbe<Value>(words: string, essence: (value: Value) => unknown): Policy<Value> {
  return {
    compare(before, after, { prefix }) {
      const [was, now] = [before, after].map((value) => respell(essence(value)));
      return isSame(was, now) ? [] : [{ what: `${prefix} ${words}`, was, now }];
    },
  };
}

const PROBE_KEYS: Keys<Omit<Probe, "at">> = {
  path: key({ schema: path, policy: sameProbe("was repointed", String) }),
  headers: key({
    schema: headers.optional(),
    read: readTexts,
    policy: sameProbe("sends other headers", (sent) => lowerCaseKeys(sent ?? {})),
  }),
};

const probeSchema = z.union([mapping(shapeOf(PROBE_KEYS)), path], "must be a path, or { path, headers }");

function probe(description: string): Key<Probe | undefined> {
  return key({
    schema: probeSchema.optional().describe(description),
    read: (raw, place) => ({
      at: spanOf(place),
      ...readKeys(PROBE_KEYS, typeof raw === "string" ? { path: raw } : raw, place),
    }),
    policy: {
      compare(base, branch, { name, context }) {
        if (!base) return [];
        if (!branch) return [lost(name, base.path)];
        return compareKeys(PROBE_KEYS, { base, branch, context, prefix: name }).map((change) => ({
          ...change,
          at: branch.at,
        }));
      },
      // A probe that has really moved would never pass at its old path, and nothing else would be learned.
      tighten: (was, now) => now ?? was,
    },
  });
}

function timeAllowed(fallback: string, description: string): Key<number> {
  return key({ schema: duration.prefault(fallback).describe(description), policy: allowance });
}

/** A command that only `--upgrade` runs. The gate's policy judges a new one. */
function upgradeCommand(description: string): Key<string | undefined, ServiceConfig> {
  return key({
    schema: words.optional().describe(description),
    read: readCommand,
    policy: {
      compare(before, after, { name, branch: { at } }) {
        if (before === undefined) return [];
        const [was, now] = [before, after ?? ""].map((command) => respell(command.trim()));
        return was === now ? [] : [{ what: `${name} was ${now ? "repointed" : "removed"}`, was, now, at }];
      },
      tighten: keepBranch,
    },
  });
}

const SERVICE_KEYS: Keys<Omit<ServiceConfig, "at">, ServiceConfig> = {
  start: startKey("A shell command, run in this file's folder with `PORT` set. It must stay in the foreground."),
  setup: key({
    schema: words.optional().describe("A shell command that runs before the service, with the same environment."),
    read: readCommand,
    policy: judgedIn("guard/compare/wiring.ts"),
  }),
  migrate: upgradeCommand("For `--upgrade`: the shell command that migrates a database in use. By default, `setup`."),
  install: upgradeCommand("For `--upgrade`: a shell command that installs and builds a checkout of the base."),
  env: envKey("Environment variables for the service, on top of those that firedrill was started with."),
  files: key({
    schema: z
      .record(z.string(), words)
      .default({})
      .describe(
        "Files to write into `tmp` from templates, with their `${{ }}` names filled in: `app.ini: deploy/app.ini.tmpl`.",
      ),
    read(files, place) {
      const escaping = Object.keys(files).find((name) => isAbsolute(name) || /^\.\.?(\/|$)/.test(normalize(name)));
      if (escaping) throw errorAt(within(place, escaping), `"${escaping}" would be written outside tmp.`);
      return files;
    },
    policy: judgedIn("guard/compare/wiring.ts"),
  }),
  workers: WORKERS_KEY,
  live: probe("The liveness probe: a path, or `{ path, headers }`."),
  ready: probe("The readiness probe: a path, or `{ path, headers }`."),
  port: key({
    schema: wholeNumber(1, 65_535)
      .optional()
      .describe("The fixed port of a service that ignores `PORT`. Only one world then runs at a time."),
    policy: unguarded("whatever the port, it is our own child that has to listen on it"),
  }),
  startTimeout: timeAllowed("60s", "How long the service may take to listen, and then to become ready."),
  probeTimeout: timeAllowed("1s", "How long a probe may take."),
  requestTimeout: timeAllowed("10s", "How long any other request may take, its body included."),
  detectWithin: timeAllowed("3s", "How long the readiness probe may take to notice a fault."),
  recoverWithin: timeAllowed("45s", "How long the service may take to recover once a fault has ended."),
};

export const serviceSchema = mapping(shapeOf(SERVICE_KEYS));

export const SERVICE_KEY: Key<ServiceConfig> = key({
  schema: serviceSchema.describe("How to start and probe the service."),
  read(raw, place) {
    checkTemplates(place);
    return { at: spanOf(within(place, "start")), ...readKeys(SERVICE_KEYS, raw, place) };
  },
  policy: {
    compare: (base, branch, { context }) => compareKeys(SERVICE_KEYS, { base, branch, context, prefix: "service." }),
    tighten: (base, branch, { context }) => tightenKeys(SERVICE_KEYS, { base, branch, context }),
  },
});
