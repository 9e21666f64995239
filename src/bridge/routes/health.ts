import { createHealth, HealthError } from "../../health/index.js";
import type { AgentRunner } from "../agents/runner.js";
import type { CardKeeper } from "../card/keeper.js";
import { listSources } from "../card/sources.js";
import { sendJson } from "../http/respond.js";
import type { Route } from "../http/route.js";

/** No probe compiles the card or starts the agent. A cold card is still ready: the first draft compiles it. */
export function healthRoutes(sources: string, cards: CardKeeper, agent: AgentRunner): Route[] {
  const health = createHealth({
    checks: {
      agent(): void {
        if (!agent.find()) throw new HealthError("not-installed", "no executable was found");
        const failure = agent.record.outage();
        if (failure) throw new HealthError(failure.code.replace("agent_", "").replaceAll("_", "-"), failure.message);
      },
      sources(): void {
        const written = listSources(sources).some(({ size }) => size > 0);
        if (!written) throw new HealthError("missing", `no Markdown or text in ${sources}`);
      },
    },
  });
  const probes = ["/health/live", "/health/ready"].map(
    (path): Route => ({
      method: "GET",
      path,
      token: "ignored",
      handle: ({ request, response }) => void health.handle(request, response),
    }),
  );
  const summary: Route = {
    method: "GET",
    path: "/health",
    token: "optional",
    handle({ response, authorised }): void {
      sendJson(response, authorised ? details(cards, agent) : { status: "up" });
    },
  };
  return [summary, ...probes];
}

function details(cards: CardKeeper, agent: AgentRunner): object {
  const { state, sources } = cards.status();
  return { status: "up", card: state, sources, agent: agent.find()?.agent.name ?? null };
}
