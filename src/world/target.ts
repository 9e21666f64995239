import { Agent } from "node:http";
import { StartError, UsageError } from "../core/errors.js";
import type { Faults } from "../model/history.js";
import { accepts } from "../process/ports.js";
import { isLoopback, withoutBrackets } from "../util/host.js";
import type { Values } from "./names.js";

/** Where requests go: a world of ours, or a system that is already running. */
export interface Target {
  /** With any path that all requests go under. */
  url: URL;
  /** Those of its earlier starts. */
  formerUrls?: URL[];
  values: Values;
  env: NodeJS.ProcessEnv;
  faults: Faults;
  /** Keeps connections open. Without one each request has its own, so that a one-thread server is never held up. */
  agent?: Agent;
  /** Whether the service itself listens on the port, if that can be told. */
  holdsPort?(port: number): Promise<boolean | undefined>;
}

/** Shorter than servers keep an idle connection, so that a read is seldom sent on one that is being closed. */
const IDLE_MS = 250;

/** The target of `--url`. `env` is what `${{ env.X }}` reads. */
export async function runningTarget(text: string, remote: boolean, env: NodeJS.ProcessEnv): Promise<Target> {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError("--url must be an address such as http://127.0.0.1:3000.");
  if (url.username || url.password)
    throw new UsageError("--url cannot hold a login.", { next: "Send it in a step's headers." });
  if (!remote && !isLoopback(url.hostname)) {
    throw new UsageError(`${url.hostname} is not this machine, and drills may write.`, {
      next: "Add --remote if you mean it.",
    });
  }
  const secure = url.protocol === "https:";
  const AgentClass = secure ? (await import("node:https")).Agent : Agent;
  const port = Number(url.port || (secure ? 443 : 80));
  if (!remote && !(await accepts(withoutBrackets(url.hostname), port))) {
    const tried = url.hostname === "localhost" ? " (tried 127.0.0.1 and ::1)" : "";
    throw new StartError(`Nothing accepts connections at ${url.host}${tried}.`, { next: "Start the service first." });
  }
  return { url, values: { port }, env, faults: {}, agent: new AgentClass({ keepAlive: true, timeout: IDLE_MS }) };
}
