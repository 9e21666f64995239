import type { PlannedRequest } from "../../model/drill.js";
import type { Attempt, StepResult } from "../../model/history.js";
import type { Session } from "../session.js";

export async function inspectNewFields(
  _session: Session,
  _step: PlannedRequest,
  { additions }: Attempt,
): Promise<Pick<StepResult, "additions" | "exposure">> {
  return { additions };
}
