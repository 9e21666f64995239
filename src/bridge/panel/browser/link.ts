import { call, keepToken, type Problem, tryToken } from "./api.js";
import { checkBridge } from "./connection.js";
import { showProblem } from "./failure.js";
import { showLock } from "./lock.js";

/** Takes what the link carries, and clears it from the address bar and the history. */
export function followLink(): Promise<void> {
  const link = new URLSearchParams(location.hash.slice(1));
  const [code, token] = [link.get("code"), link.get("token")];
  history.replaceState(null, "", location.pathname);
  return enter(async () => {
    if (token) await tryToken(token);
    if (code) keepToken((await call<{ token: string }>("/session", { code })).token);
  });
}

export function unlockWith(token: string): Promise<void> {
  return enter(() => tryToken(token));
}

/** A link that is used or wrong matters only to a tab that has no good token already. */
async function enter(getToken: () => Promise<void>): Promise<void> {
  const refusal = await getToken().catch((problem: Problem) => problem);
  const problem = await checkBridge();
  if (problem?.status === 401) showLock(refusal?.status === 401 ? refusal : problem);
  else if (problem) showProblem(problem);
}
