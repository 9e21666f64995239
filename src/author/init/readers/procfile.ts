import { guess, type Reader } from "../clues.js";
import { programsIn } from "../commands.js";
import { isMigration, workerFor } from "../processes.js";
import { withPython } from "./python.js";

const FILE = "Procfile";

export const readProcfile: Reader = (folder) => {
  const lines = [...(folder.read(FILE) ?? "").matchAll(/^([\w-]+):[ \t]*(.*\S)/gm)];
  const { web, release, ...others }: Record<string, string | undefined> = Object.fromEntries(
    lines.map(([, name, command = ""]) => [name, withPython(folder, command)]),
  );
  const [program = ""] = programsIn(web ?? "");
  // Go's buildpack installs the program that the line names, and a checkout does not have it.
  const isBuilt = folder.files.includes("go.mod") && program !== "go" && folder.read(program) === undefined;
  // `npm start` says no more than package.json does.
  const isScript = /^(npm|pnpm|yarn)( run)? start$/.test(web ?? "");
  const words = web?.split(/\s+/).slice(1) ?? [];
  return {
    start: isBuilt || isScript ? [] : guess(web, FILE),
    // A release command may also deploy or notify, which a drill must not do.
    migrate: isMigration(release ?? "") ? guess(release, FILE) : [],
    workers: Object.entries(others).flatMap(([name, command = ""]) => workerFor(name, command, FILE)),
    warnings:
      isBuilt && words.length > 0 ? [`${FILE} gives the built program arguments. Add them to service.start.`] : [],
  };
};
