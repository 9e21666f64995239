import { listFiles, readSources, readText } from "../../routes/sources.js";
import { type Clues, type Folder, mergeClues, type Reader } from "../clues.js";
import { impliedByQueues } from "../queues.js";
import { readCelery } from "./celery.js";
import { readCode } from "./code.js";
import { readCompose } from "./compose.js";
import { readDjango } from "./django.js";
import { readDockerfile } from "./dockerfile.js";
import { readEnvFiles } from "./env-files.js";
import { readGoMod } from "./go-mod.js";
import { readKubernetes } from "./kubernetes.js";
import { readLaravel } from "./laravel.js";
import { readPackageJson } from "./package-json.js";
import { readParent } from "./parent.js";
import { readPrisma } from "./prisma.js";
import { readProcfile } from "./procfile.js";
import { readRails } from "./rails.js";
import { readRequirements } from "./requirements.js";
import { readSpring } from "./spring.js";

/** Where two disagree, the earlier one is believed. */
const READERS: Reader[] = [
  readProcfile,
  readKubernetes,
  readDjango,
  readRails,
  readLaravel,
  readSpring,
  readRequirements,
  readGoMod,
  readPrisma,
  readPackageJson,
  readCode,
  readCompose,
  readCelery,
  readDockerfile,
  readEnvFiles,
  readParent,
];

export function openFolder(root: string): Folder {
  const files = listFiles(root);
  return { root, files, sources: readSources(root, files), read: (file) => readText(root, file) };
}

export function readClues(folder: Folder): Clues {
  const clues = mergeClues(READERS.map((read) => read(folder)));
  return mergeClues([clues, ...impliedByQueues(folder, clues)]);
}
