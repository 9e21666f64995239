import type { Command } from "commander";
import { UsageError } from "../core/errors.js";
import { printable } from "../report/printable.js";
import { type AuthoringFlags, addAuthoringOptions, recordAndReport } from "./authoring.js";
import { readPort } from "./flag-values.js";
import { ENDING_SIGNALS } from "./interruption.js";

const STEM = "captured";

export function register(program: Command): void {
  const command = program
    .command("capture")
    .description("start the service, listen in front of it, and on Ctrl-C make a drill of what clients did")
    .option("--port <n>", "the port on 127.0.0.1 (default: any free one)", readPort);
  addAuthoringOptions(command, STEM).action(async (flags: AuthoringFlags & { port?: number }) => {
    const [{ loadConfig }, { chooseDestination }, { captureVisit }, { writeDrill }] = await Promise.all([
      import("../project/load.js"),
      import("../author/destination.js"),
      import("../author/capture/capture.js"),
      import("../author/write.js"),
    ]);
    const project = loadConfig(flags);
    // Refused now, and not once the visit has been made.
    chooseDestination(project, flags.out, STEM);

    // Under npx one Ctrl-C arrives twice, so here a second signal must not end the process and lose the visit.
    const ending = new AbortController();
    for (const name of ENDING_SIGNALS) process.on(name, () => ending.abort());
    const say = (line: string): boolean => (flags.json ? process.stderr : process.stdout).write(`${printable(line)}\n`);
    const { calls, notes } = await captureVisit(project, {
      port: flags.port ?? 0,
      signal: ending.signal,
      onListening: (url) => say(`Capturing at ${url} - use the service there, and press Ctrl-C when you are done.`),
      onCall: (line) => say(`  ${line}`),
    });
    if (calls.length === 0) {
      const next = notes[0] ?? "Send requests to the address that `capture` prints. Static assets do not count.";
      throw new UsageError("No request was captured, so no drill was written.", { next });
    }
    const visits = [{ name: flags.name ?? "a captured visit", calls, isCaptured: true }];
    const destination = chooseDestination(project, flags.out, STEM);
    await recordAndReport(project, writeDrill(project, destination, visits, notes), flags);
  });
}
