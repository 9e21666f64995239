import { runProcess } from "./process.js";

const VERSION_WAIT_MS = 5000;

/** An update is the usual reason why an agent's output stops making sense, so a 502 says which version ran. */
export async function versionOf(path: string, outer: AbortSignal): Promise<string | undefined> {
  let output = "";
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), VERSION_WAIT_MS);
  await runProcess({
    path,
    args: ["--version"],
    stdin: "",
    signal: AbortSignal.any([outer, patience.signal]),
    onStdout: (chunk) => {
      output ||= chunk;
      return true;
    },
    onStderr: () => false,
  }).catch(() => {});
  clearTimeout(timer);
  return /\d+\.\d+\.\d+/.exec(output)?.[0];
}
