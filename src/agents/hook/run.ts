/**
 * The stop hook: an agent says that it is done, and is either let go or sent back. After giving up, it tries again at
 * the next change. If the agent itself ends the hook for outlasting its time, there is no answer, and the agent stops.
 */
import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UsageError } from "../../core/errors.js";
import type { Repository } from "../../guard/git.js";
import { renderBrief } from "../../report/brief.js";
import { hasPassed } from "../../report/verdict.js";
import { describeDuration } from "../../util/duration.js";
import { isObject, type JsonObject } from "../../util/json.js";
import { baseFor, verifyForAgent } from "../verify.js";
import type { Agent, Decision, Stop } from "./agents/agent.js";
import { callerOf } from "./agents/index.js";
import { unverified } from "./fallback.js";
import { fingerprintOf } from "./fingerprint.js";
import { Memory } from "./memory.js";
import { type HookedProject, placesFor } from "./places.js";

export interface RunOptions {
  /** The project's folder or config file, from the top of the repository. */
  project?: string;
  base?: string;
  /** In seconds. */
  timeout: number;
}

const TRIES = 3;

/** Cursor cannot show the person a message of ours, so the agent is asked to tell them. */
const LAST_TRY =
  "This is the last try. If you cannot fix it, tell the user plainly that firedrill still fails, and why.";

/** A payload that cannot be read is no reason to skip the check. */
function readPayload(text: string): JsonObject {
  try {
    const payload: unknown = JSON.parse(text.trim());
    return isObject(payload) ? payload : {};
  } catch {
    return {};
  }
}

/** Without one, nothing is skipped, and `verify` explains what is wrong with the project or the base. */
function tryFingerprint(
  repository: Repository | undefined,
  root: string,
  base: string | undefined,
): string | undefined {
  try {
    return repository && existsSync(root) ? fingerprintOf(repository, root, base) : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

async function decideFor(
  { repository, top, project }: HookedProject,
  stop: Stop,
  options: RunOptions,
  signal: AbortSignal,
): Promise<Decision> {
  const isFile = statSync(project, { throwIfNoEntry: false })?.isFile();
  const where = isFile ? { cwd: dirname(project), config: project } : { cwd: project };
  const memory = new Memory(repository, project);
  if (stop.id && !memory.claim(`stop ${stop.id}`)) return {};

  const base = baseFor(top, options.base);
  const [triesKey, gaveUpKey] = [`tries ${stop.session}`, `gave up ${stop.session}`];
  // Taken before the run, so that an edit made during it is not counted as verified.
  const fingerprint = tryFingerprint(repository, where.cwd, base);
  if (fingerprint && memory.get(gaveUpKey) === fingerprint) {
    return { tell: "firedrill verify still fails: nothing has changed since the hook gave up." };
  }
  const hasPassedAlready = fingerprint !== undefined && memory.get("passed") === fingerprint;
  const report = hasPassedAlready ? undefined : await verifyForAgent({ ...where, signal }, base);
  if (!report || hasPassed(report)) {
    if (fingerprint) memory.set("passed", fingerprint);
    memory.forget(triesKey);
    return report?.complete === false ? { tell: renderBrief(report) } : {};
  }

  const late = `The verification timed out after ${describeDuration(options.timeout * 1000)}, so nothing is proven.`;
  const failure = [...(signal.aborted ? [late] : []), renderBrief(report)].join("\n");
  const tries = (Number(memory.get(triesKey)) || 0) + 1;
  if (tries > TRIES) {
    memory.forget(triesKey);
    if (fingerprint) memory.set(gaveUpKey, fingerprint);
    return { tell: `firedrill gave up after ${TRIES} tries. This work is NOT verified.\n${failure}` };
  }
  memory.set(triesKey, String(tries));
  const named = stop.folders.length > 1 ? project : options.project;
  const place = named ? ` in ${named}` : "";
  const head = `The work${place} is not done (try ${tries} of ${TRIES}). Fix the service, not the drills.`;
  return { sendBack: [head, failure, ...(tries === TRIES ? [LAST_TRY] : [])].join("\n") };
}

async function decide(stop: Stop, installedFor: Agent, options: RunOptions): Promise<Decision> {
  if (stop.unfinished) return { tell: `firedrill has not verified this work yet: ${stop.unfinished}.` };
  const signal = AbortSignal.timeout(options.timeout * 1000);
  const told: string[] = [];
  try {
    for (const place of placesFor(stop.folders, installedFor, options.project)) {
      const decision = await decideFor(place, stop, options, signal);
      if ("sendBack" in decision) return decision;
      if (decision.tell) told.push(decision.tell);
    }
  } catch (error) {
    return unverified(stop, messageOf(error));
  }
  return { tell: told.join("\n") };
}

/** Takes what the agent wrote to stdin. Returns the JSON for stdout, and any words for the person. */
export async function runHook(
  installedFor: Agent,
  input: string,
  options: RunOptions,
): Promise<{ answer: JsonObject; tell?: string }> {
  const payload = readPayload(input);
  const agent = callerOf(payload, installedFor);
  const decision = process.env.FIREDRILL_HOOK === "off" ? {} : await decide(agent.read(payload), installedFor, options);
  return { answer: agent.answer(decision), tell: "tell" in decision ? decision.tell : undefined };
}
