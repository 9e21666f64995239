/** Looks for secrets in the fields of an answer that its step's recording lacks. */
import { isSecretColumn } from "../../match/secret-names.js";
import type { PlannedRequest } from "../../model/drill.js";
import type { Exposure, StoredSecret } from "../../model/exposure.js";
import type { Attempt, StepResult } from "../../model/history.js";
import { findAdditions, searchForSecrets } from "../offload/work.js";
import type { Session } from "../session.js";

async function readStores({ ownWorld, config }: Session): Promise<{
  stored: Record<string, StoredSecret[]>;
  unread: Exposure["unread"];
}> {
  const stored: Record<string, StoredSecret[]> = {};
  const unread: Exposure["unread"] = [];
  for (const { name: dependency, type } of config.dependencies) {
    if (!ownWorld && type === "postgres") unread.push({ dependency, reason: "under --url it is out of reach" });
    const read = await ownWorld?.instances.get(dependency)?.readSecrets?.(isSecretColumn);
    if (read) stored[dependency] = read.values;
    if (read?.gap) unread.push({ dependency, reason: read.gap });
  }
  return { stored, unread };
}

export async function inspectNewFields(
  session: Session,
  step: PlannedRequest,
  attempt: Attempt,
): Promise<Pick<StepResult, "additions" | "exposure">> {
  const { shared, config, signal } = session;
  const { request, answer } = attempt.exchange;
  const { expect, recorded, capture, ignore, unordered } = step.onBase ?? step;
  if (answer.status === null || recorded?.json === undefined || ignore?.includes("body"))
    return { additions: attempt.additions };

  const pins = { expect, recorded, capture, ignore, unordered };
  const names = { values: attempt.values, env: attempt.env, at: step.at };
  // The attempt was then compared with no recording, or with another.
  const isUncompared = shared.recording || step.onBase !== undefined;
  const added = isUncompared ? await findAdditions({ pins, answer, names }, signal) : attempt.additions;
  const additions = shared.recording ? attempt.additions : added;
  // A list that has grown differs as a whole, and a field that is ignored is no addition.
  const mayHaveMore = isUncompared || added.length > 0 || attempt.differences.length > 0 || ignore !== undefined;
  if (!mayHaveMore || config.rules["data-leak"] === "off") return { additions };

  const search = { pins, request, body: answer.body, additions: added.map(({ where }) => where), names };
  let found = await searchForSecrets({ ...search, stored: {} }, signal);
  const { stored, unread } = found?.mayBeStored ? await readStores(session) : { stored: {}, unread: [] };
  if (Object.keys(stored).length > 0) found = await searchForSecrets({ ...search, stored }, signal);
  if (!found) return { additions };
  shared.redactor.conceal(found.concealed);
  return { additions, exposure: { secrets: found.secrets, additions: found.additions, unread } };
}
