import { Problem, type ProblemExtras } from "../problem.js";
import type { Agent, Failure } from "./agent.js";

/** A bare number could be a port or a line, so a status counts only beside its name or the word "status". */
const EVIDENCE = {
  login:
    /not logged in|please (run \/login|log ?in|sign in)|401 unauthorized|status:? 401|unauthenticated|(invalid|incorrect|missing) (x-)?api[ -]key|api key (is missing|not valid)|invalid authentication|set an auth method|token (has )?expired|sign in again/i,
  limit:
    /rate[ _-]?limit|usage limit|too many requests|status:? 429|resource[ _](has been )?exhausted|quota exceeded|(exceeded|exhausted) your [\w ]*quota/i,
};

/** What an agent's error message is positive evidence of, if anything. */
export function causeIn(message: string): Failure["cause"] {
  return (["login", "limit"] as const).find((cause) => EVIDENCE[cause].test(message));
}

/** Turns an agent's failure into the caller's problem. A login failure is never a 401: that is about our token. */
export function problemOf(agent: Agent, failure: Failure, evidence: ProblemExtras): Problem {
  const said = `The agent (${agent.name}) said: ${failure.message}`;
  switch (failure.cause ?? causeIn(failure.message)) {
    case "login":
      return new Problem("agent_not_logged_in", said, { next_step: agent.advice.login });
    case "limit":
      return new Problem("agent_rate_limited", said, { retry_after_s: failure.retryAfterSeconds });
    case "tool":
      return new Problem("agent_used_tools", `The agent (${agent.name}) was stopped at: ${failure.message}`, evidence);
    default:
      return new Problem("agent_failed", said, evidence);
  }
}
