/** Sends SIGTERM as an orchestrator does: to one process, which is to see to the others. */
import { inspector } from "../process/inspector.js";
import { type ProcessInfo, readProc } from "../process/procfs.js";
import { attempt } from "../util/attempt.js";
import type { ServiceProcess } from "./service-process.js";

/** These only start the program, and an image may well do without them. Some would not pass the signal on. */
const WRAPPER = /^((ba|da|z|a)?sh|env|make|unshare|npm|npx|yarn|pnpm|bun run|uv|poetry|pipenv|go|cargo|dotenv)\b/;

function isWrapper(pid: number): boolean {
  const words = (readProc(`${pid}/cmdline`) ?? "").split("\0").map((word) => word.replace(/^\S*\//, ""));
  return WRAPPER.test(words.join(" ").replace(/^node /, ""));
}

function programOf(pid: number, family: ProcessInfo[]): number[] {
  const children = family.filter(({ parent }) => parent === pid);
  return children.length > 0 && isWrapper(pid) ? children.flatMap((child) => programOf(child.pid, family)) : [pid];
}

/** The topmost process that listens on `port` gets it, or with no port, the first that is no wrapper. */
export async function terminate({ child }: ServiceProcess, port?: number): Promise<void> {
  if (child?.pid === undefined) return;
  const family = await child.family();
  const { listeners = [] } = port === undefined ? {} : await inspector().call("serversOf", family, port);
  const topmost = family.filter(({ pid, parent }) => listeners.includes(pid) && !listeners.includes(parent));
  const pids = topmost.length > 0 ? topmost.map(({ pid }) => pid) : programOf(child.pid, family);
  for (const pid of pids) attempt(() => process.kill(pid, "SIGTERM"));
}
