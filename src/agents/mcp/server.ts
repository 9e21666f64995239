import { once } from "node:events";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { packageVersion } from "../../util/asset.js";
import type { Settings } from "./tool.js";
import { addDrill } from "./tools/add-drill.js";
import { auditTool } from "./tools/audit.js";
import { explainRule } from "./tools/explain-rule.js";
import { exploreTool } from "./tools/explore.js";
import { listDrills } from "./tools/list-drills.js";
import { verifyTool } from "./tools/verify.js";

const TOOLS = [listDrills, verifyTool, exploreTool, auditTool, explainRule, addDrill];

const INSTRUCTIONS =
  "Call verify before you say that a change is done. When it fails, fix the service: a drill or a setting that " +
  "is loosened fails as `weakened`, and only a maintainer can approve that.";

/** Serves until the client closes stdin, and then until the run in progress has cleaned up. */
export async function serve(settings: Settings): Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => {
    const result = last.then(work);
    last = result.catch(() => undefined);
    return result;
  };

  const handle = serveStdio(() => {
    const server = new McpServer({ name: "firedrill", version: packageVersion() }, { instructions: INSTRUCTIONS });
    for (const addTo of TOOLS) addTo(server, settings, inTurn);
    return server;
  });
  await once(process.stdin, "end");
  await handle.close();
  await last;
}
