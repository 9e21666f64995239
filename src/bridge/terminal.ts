import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { firstInstalled } from "./agents/locate.js";
import { tokenFile } from "./http/token.js";
import { type BridgeOptions, settle } from "./options.js";
import { startBridge } from "./start.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Runs the bridge for someone at a terminal, and returns the signal that stopped it. It never prints the token. */
export async function runInTerminal(options: BridgeOptions, open: boolean): Promise<NodeJS.Signals> {
  const bridge = await startBridge(options);
  const { agents, state, historyFolder } = settle(options);
  const stopped = new Promise<NodeJS.Signals>((resolve) => {
    for (const signal of STOP_SIGNALS) process.once(signal, resolve);
  });
  const offerPanel = (): void => {
    console.log(`  Panel  ${bridge.panelLink()}`);
    if (open) openBrowser(bridge.panelLink());
  };
  console.log(`The bridge is listening on ${bridge.url}`);
  console.log(`  Agent  ${firstInstalled(agents)?.path ?? "not installed; drafts will fail until it is"}`);
  console.log(`  Token  in ${options.token === undefined ? tokenFile(state) : "BRIDGE_TOKEN"}`);
  console.log(`  Texts  in ${historyFolder}`);
  offerPanel();
  const keys = inForeground() ? createInterface(process.stdin).on("line", offerPanel) : undefined;
  if (keys) console.log("A link works once. Press Enter for another, or Ctrl-C to stop.");

  const signal = await stopped;
  keys?.close();
  await bridge.close();
  return signal;
}

/** A background job that read from its terminal would be suspended. */
function inForeground(): boolean {
  if (!process.stdin.isTTY) return false;
  return /\+/.test(String(spawnSync("ps", ["-o", "stat=", "-p", String(process.pid)]).stdout));
}

function openBrowser(link: string): void {
  spawn(process.platform === "darwin" ? "open" : "xdg-open", [link], { stdio: "ignore", detached: true })
    .on("error", () => console.error("No browser could be opened. Use the link above."))
    .unref();
}
