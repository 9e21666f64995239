import type { Command } from "commander";
import { type AuthoringFlags, addAuthoringOptions, recordAndReport } from "./authoring.js";

const STEM = "imported";

export function register(program: Command): void {
  const command = program
    .command("import")
    .description("make a drill from a curl command, a HAR file or an OpenAPI document's examples")
    .argument("<source...>", "a file, - for stdin, or a curl command: in quotes, or after --")
    .option(
      "--origin <url>",
      "in a HAR file or a script, the service's origin (default: the one with the most requests)",
    )
    .showHelpAfterError("Put a curl command in quotes, or after --: firedrill import -- curl -X POST …");
  addAuthoringOptions(command, STEM).action(async (source: string[], flags: AuthoringFlags & { origin?: string }) => {
    const [{ loadConfig }, { chooseDestination }, { readSource }, { writeDrill }] = await Promise.all([
      import("../project/load.js"),
      import("../author/destination.js"),
      import("../author/import/source.js"),
      import("../author/write.js"),
    ]);
    const project = loadConfig(flags);
    const destination = chooseDestination(project, flags.out, STEM);
    const { visits, notes } = await readSource(source, flags.origin);
    const named = visits.map((visit) => ({ ...visit, name: flags.name ?? visit.name }));
    await recordAndReport(project, writeDrill(project, destination, named, notes), flags);
  });
}
