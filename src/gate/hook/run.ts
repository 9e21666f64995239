/** The stop hook: an agent says that it is done, and is either let go or sent back. */
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { describeDuration } from "../../model/duration.js";
import { UsageError } from "../../model/errors.js";
import { isObject, type JsonObject } from "../../model/json.js";
import { CONFIG_NAMES } from "../../project/discover.js";
import { renderBrief } from "../../report/brief.js";
import { hasPassed } from "../../report/verdict.js";
import { Repository } from "../git.js";
import { baseFor, verifyForAgent } from "../verify.js";
import type { Agent, Decision, Stop } from "./agents/agent.js";
import { callerOf } from "./agents/index.js";
import { fingerprintOf } from "./fingerprint.js";
import { Memory } from "./memory.js";

export interface RunOptions {
  /** The project's folder or config file, from the top of the repository. */
  project?: string;
  base?: string;
  /** In seconds. */
  timeout: number;
}

const TRIES = 3;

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

/** With no project named and none at the top, the search for one starts where the agent is. */
function projectPath(top: string, cwd: string, named: string | undefined): string {
  if (named !== undefined) return resolve(top, named);
  return CONFIG_NAMES.some((name) => existsSync(resolve(top, name))) ? top : cwd;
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

/** What failed, or `undefined` for a pass. */
async function check(
  where: { cwd: string; config?: string },
  base: string | undefined,
  ms: number,
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(ms);
  const report = await verifyForAgent({ ...where, signal }, base);
  if (hasPassed(report)) return undefined;
  const late = signal.aborted
    ? [`The verification timed out after ${describeDuration(ms)}, so nothing is proven.`]
    : [];
  return [...late, renderBrief(report)].join("\n");
}

async function decide(stop: Stop, options: RunOptions): Promise<Decision> {
  if (stop.unfinished) return { tell: `firedrill has not verified this work yet: ${stop.unfinished}.` };
  const cwd = stop.cwd && existsSync(stop.cwd) ? stop.cwd : process.cwd();
  const repository = Repository.find(cwd) ?? Repository.find(process.cwd());
  const project = projectPath(repository?.top ?? cwd, cwd, options.project);
  const isFile = statSync(project, { throwIfNoEntry: false })?.isFile();
  const where = isFile ? { cwd: dirname(project), config: project } : { cwd: project };
  const memory = new Memory(repository, project);
  if (stop.id && !memory.claim(`stop ${stop.id}`)) return {};

  const base = baseFor(repository?.top ?? cwd, options.base);
  const [triesKey, gaveUpKey] = [`tries ${stop.session}`, `gave up ${stop.session}`];
  // Taken before the run, so that an edit made during it is not counted as verified.
  const fingerprint = tryFingerprint(repository, where.cwd, base);
  if (fingerprint && memory.get(gaveUpKey) === fingerprint) {
    return { tell: "firedrill verify still fails: nothing has changed since the hook gave up." };
  }
  const hasPassedAlready = fingerprint !== undefined && memory.get("passed") === fingerprint;
  const failure = hasPassedAlready ? undefined : await check(where, base, options.timeout * 1000);
  if (failure === undefined) {
    if (fingerprint) memory.set("passed", fingerprint);
    memory.forget(triesKey);
    return {};
  }

  const tries = (Number(memory.get(triesKey)) || 0) + 1;
  if (tries > TRIES) {
    memory.forget(triesKey);
    if (fingerprint) memory.set(gaveUpKey, fingerprint);
    return { tell: `firedrill gave up after ${TRIES} tries. This work is NOT verified.\n${failure}` };
  }
  memory.set(triesKey, String(tries));
  const place = options.project ? ` in ${options.project}` : "";
  const head = `The work${place} is not done (try ${tries} of ${TRIES}). Fix the service, not the drills.`;
  return { sendBack: [head, failure, ...(tries === TRIES ? [LAST_TRY] : [])].join("\n") };
}

/** Takes what the agent wrote to stdin. Returns the JSON for stdout, and any words for the person. */
export async function runHook(
  installedFor: Agent,
  input: string,
  options: RunOptions,
): Promise<{ answer: JsonObject; tell?: string }> {
  const payload = readPayload(input);
  const agent = callerOf(payload, installedFor);
  const decision = process.env.FIREDRILL_HOOK === "off" ? {} : await decide(agent.read(payload), options);
  return { answer: agent.answer(decision), tell: "tell" in decision ? decision.tell : undefined };
}
