import { createServer, get } from "node:http";
import { AgentRunner } from "./agents/runner.js";
import { CardKeeper } from "./card/keeper.js";
import { Drafter } from "./draft/drafter.js";
import { Access } from "./http/access.js";
import { listen, listenAsBefore, notePort } from "./http/listen.js";
import { Router } from "./http/router.js";
import { loadToken } from "./http/token.js";
import { type BridgeOptions, settle } from "./options.js";
import { cardRoutes } from "./routes/card.js";
import { draftRoutes } from "./routes/draft.js";
import { healthRoutes } from "./routes/health.js";
import { historyRoutes } from "./routes/history.js";
import { panelRoutes } from "./routes/panel.js";

export interface Bridge {
  /** Such as `http://127.0.0.1:4517`. */
  url: string;
  /** The bearer token that requests need. */
  token: string;
  /** A new link that opens the panel, once. It does not hold the token. */
  panelLink(): string;
  /** Answers waiting requests with a 503, ends every agent, and stops listening. */
  close(): Promise<void>;
}

/**
 * Starts the bridge on loopback. It starts no agent until a request needs one.
 *
 * @example
 * const bridge = await startBridge({ sources: "my-writing", agent: "claude" });
 */
export async function startBridge(options: BridgeOptions): Promise<Bridge> {
  const settings = settle(options);
  const token = loadToken(settings.state, options.token);
  const access = new Access(token);
  const agent = new AgentRunner(settings.agents, settings.agentArgs, token);
  const cards = new CardKeeper(settings, agent);
  const router = new Router(access, [
    ...healthRoutes(settings.sources, cards, agent),
    ...draftRoutes(new Drafter(cards, agent, settings.requestBudgetMs)),
    ...cardRoutes(cards),
    ...historyRoutes(settings),
    ...panelRoutes(access),
  ]);
  const server = createServer((request, response) => router.handle(request, response));
  const { port: chosen, portFile } = settings;
  const port = await (chosen === undefined ? listenAsBefore(server, portFile) : listen(server, chosen));
  const url = `http://127.0.0.1:${port}`;
  await warmUp(url, token);
  return {
    url,
    token,
    panelLink: () => `${url}/#code=${access.issueCode()}`,
    async close(): Promise<void> {
      // Of two bridges on the same sources, the one that stopped last is the one that is being restarted.
      if (chosen === undefined && server.listening) notePort(portFile, port);
      server.close();
      await router.drain();
      server.closeAllConnections();
    },
  };
}

/** A process's first request loads and compiles code, and costs several times the usual. No caller should pay for it. */
function warmUp(url: string, token: string): Promise<unknown> {
  return new Promise((resolve) => {
    get(`${url}/health`, { agent: false, headers: { authorization: `Bearer ${token}` } }, (response) =>
      response.resume(),
    )
      .on("error", resolve)
      .on("close", resolve);
  });
}
