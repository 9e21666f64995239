import { once } from "node:events";
import { Command, CommanderError } from "commander";
import { EXIT, UsageError } from "../core/errors.js";
import { failedReport } from "../run/conclude.js";
import { packageVersion } from "../util/asset.js";
import * as accept from "./accept.js";
import * as audit from "./audit.js";
import * as bridge from "./bridge.js";
import * as capture from "./capture.js";
import * as demo from "./demo.js";
import * as explore from "./explore.js";
import * as hook from "./hook.js";
import * as importCommand from "./import.js";
import * as init from "./init.js";
import * as mcp from "./mcp.js";
import { emit } from "./output.js";
import * as record from "./record.js";
import * as report from "./report.js";
import * as verify from "./verify.js";

/** In the order of `--help`. Each file only declares its flags, and loads its work when it is run. */
const COMMANDS = [
  demo,
  init,
  record,
  verify,
  explore,
  audit,
  capture,
  importCommand,
  report,
  accept,
  mcp,
  hook,
  bridge,
];

const args = process.argv.slice(2);

async function fail(error: unknown): Promise<number> {
  const command = (["record", "audit", "explore"] as const).find((name) => name === args[0]) ?? "verify";
  return emit(failedReport(command, error), { json: args.includes("--json") });
}

async function main(): Promise<void> {
  const program = new Command("firedrill")
    .description("Starts a service on its real dependencies, breaks them, and holds it to recordings.")
    .version(packageVersion())
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const command of COMMANDS) command.register(program);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    if (error.code === "commander.help") process.exitCode = EXIT.usage;
    else throw new UsageError(error.message.replace(/^error: /, "").replaceAll("\n", " "), { next: "See --help." });
  }
}

/** With nothing left to wait for Node exits with 0, even in the middle of a command, and that would be a pass. */
async function failOnStall(): Promise<never> {
  await once(process, "beforeExit");
  throw new Error("the command was left waiting for something that cannot happen");
}

// Node would exit with 1, which means that the service misbehaved.
process.on("uncaughtException", (error) => void fail(error).then(process.exit));

Promise.race([main(), failOnStall()]).catch(async (error: unknown) => {
  process.exitCode = await fail(error);
});
