import { posix } from "node:path";
import type { Project } from "../model/config.js";
import { parseDrill } from "../project/drill.js";
import { createFile } from "../project/save.js";
import { writeYaml } from "../project/write-yaml.js";
import { capturedNames } from "../steps/read.js";
import { literalEnv } from "../world/environment.js";
import type { Visit } from "./call.js";
import { type Destination, writeUploads } from "./destination.js";
import { type DraftSettings, draftDrill } from "./draft/draft.js";

/** A drill that is on disk and not yet recorded. */
export interface Written {
  /** From the project's folder. */
  file: string;
  requests: number;
  /** The variables that it needs and the project does not provide, with their values where known. */
  needed: Map<string, string | undefined>;
  notes: string[];
}

function settingsOf({ config }: Project, { folder }: Destination): DraftSettings {
  const literal = literalEnv(config);
  // A drill's `env.X` reads the service's environment.
  const env = { ...process.env, ...literal };
  const before = JSON.stringify(config.before);
  return {
    env,
    declared: Object.fromEntries(config.secrets.flatMap((name) => (env[name] ? [[name, env[name]]] : []))),
    provided: [...config.secrets, ...Object.keys(literal)],
    isCommitted: (value) => before.includes(JSON.stringify(value)),
    variables: capturedNames(config.before).map((name) => name.slice("vars.".length)),
    folder: posix.basename(folder),
  };
}

/** Drafts a drill of the visits, and writes it with its uploads. `leftOut` are notes on what the visits lack. */
export function writeDrill(project: Project, destination: Destination, visits: Visit[], leftOut: string[]): Written {
  const { file } = destination;
  const { drill, files, needed, notes } = draftDrill(visits, settingsOf(project, destination));
  // The document, its scenarios, a scenario, its steps and a step.
  const text = writeYaml(drill, { blockLevels: 5 });
  // Read first, so that a file which `verify` would refuse is never left behind.
  const { scenarios } = parseDrill(Buffer.from(text), file, project.config);
  createFile(project.root, file, text);
  writeUploads(project, destination, files);
  return { file, requests: scenarios.flatMap(({ steps }) => steps).length, needed, notes: [...leftOut, ...notes] };
}
