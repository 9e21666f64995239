/** A model on loopback that says what a trial tells it to, in whichever API the agent speaks. */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { DIALECTS, type ErrorStatus } from "./dialects.js";

export interface ModelRequest {
  /** The JSON as it was sent: search it for a prompt or a hook's reason. */
  body: string;
  /** The names of the tools offered to the model. */
  tools: string[];
}

export type ModelReply = { text: string } | { status: ErrorStatus };

export interface MockModel {
  url: string;
  /** Every call for a reply so far, oldest first. */
  requests: ModelRequest[];
  close(): void;
}

interface Tool {
  name?: string;
  type?: string;
  tools?: Tool[];
  functionDeclarations?: Tool[];
}

/** Starts the model. `reply` is asked once for each call. */
export async function startMockModel(reply: (request: ModelRequest) => ModelReply): Promise<MockModel> {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => undefined);
    const dialect = DIALECTS.find(({ path }) => path.test(pathOf(incoming)));
    // Codex tries a WebSocket first, and falls back to HTTP at once only on a 426.
    if (!body || !dialect) return void response.writeHead(incoming.headers.upgrade ? 426 : 404).end();
    const request = { body, tools: offeredTools(JSON.parse(body)) };
    requests.push(request);
    const answer = reply(request);
    if ("status" in answer) {
      response.writeHead(answer.status, { "content-type": "application/json" });
      return void response.end(JSON.stringify(dialect.error(answer.status)));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect.events(answer.text.split(/(?<= )/))) {
      response.write(`${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

function pathOf(request: IncomingMessage): string {
  return request.url?.split("?")[0] ?? "";
}

/** Codex lists its tools among the input items, where the others have a field for them. */
function offeredTools({ tools = [], input = [] }: { tools?: Tool[]; input?: { tools?: Tool[] }[] }): string[] {
  return toolNames([...tools, ...input.flatMap((item) => item.tools ?? [])]);
}

function toolNames(tools: Tool[]): string[] {
  return tools.flatMap((tool) => {
    const nested = tool.functionDeclarations ?? tool.tools;
    return nested ? toolNames(nested) : (tool.name ?? tool.type ?? []);
  });
}
