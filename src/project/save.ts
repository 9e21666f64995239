import { randomBytes } from "node:crypto";
import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { equalJson } from "../match/json.js";
import type { Project } from "../model/config.js";
import type { Drill, Recorded, RequestStep, Step } from "../model/drill.js";
import { codeOf, InconclusiveError, messageOf, UsageError } from "../model/errors.js";
import type { Json } from "../model/json.js";
import { decodeFile } from "../model/text.js";
import { parseDrill } from "./drill.js";
import { spliceRecordings } from "./splice.js";
import { YamlSource } from "./yaml-source.js";

/** Has `place` move a complete file to `path`, so that nobody ever reads half of one. */
function writeWhole(path: string, file: string, bytes: Buffer, place: (draft: string) => void): void {
  const draft = `${path}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, bytes, { flag: "wx", flush: true });
    place(draft);
  } catch (error) {
    const message =
      codeOf(error) === "EEXIST" ? "The file already exists." : `The file cannot be written: ${messageOf(error)}.`;
    throw new UsageError(message, { at: { file } });
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}

/** Writes a file that must not exist yet. `file` is its path from `root`. */
export function createFile(root: string, file: string, text: string): void {
  const path = resolve(root, file);
  writeWhole(path, file, Buffer.from(text), (draft) => linkSync(draft, path));
}

/** Encodes `text` with the line ends, encoding and byte-order mark of `original`. */
function encodeLike(original: Buffer, text: string): Buffer {
  const ended = text.replaceAll("\n", /\r\n?|\n/.exec(decodeFile(original))?.[0] ?? "\n");
  const mark = original.toString("hex", 0, 2);
  if (mark === "fffe") return Buffer.from(`\uFEFF${ended}`, "utf16le");
  if (mark === "feff") return Buffer.from(`\uFEFF${ended}`, "utf16le").swap16();
  return Buffer.from(mark === "efbb" ? `\uFEFF${ended}` : ended);
}

/** A model is plain data, but its interfaces have no index signature to say so. */
const asJson = (model: object): Json => model as Json;

/** The drill's file with the recordings in it, or `undefined` if they are there already. */
export function withRecordings(
  project: Project,
  drill: Drill,
  recordings: Map<RequestStep, Recorded>,
): Buffer | undefined {
  const { file } = drill;
  const original = project.read(file);
  if (!original || !isDeepStrictEqual(parseDrill(original, file, project.config), drill)) {
    throw new InconclusiveError("The file changed while it was being recorded.", {
      at: { file },
      next: "Record it again.",
    });
  }
  const changed = drill.scenarios.flatMap(({ steps }, i) =>
    steps.flatMap((step, j) => {
      const recorded = step.kind === "request" ? recordings.get(step) : undefined;
      if (step.kind !== "request" || !recorded || (step.recorded && equalJson(asJson(recorded), asJson(step.recorded))))
        return [];
      return { path: ["scenarios", i, "steps", j], recorded: asJson(recorded) };
    }),
  );
  if (changed.length === 0) return undefined;

  const bytes = encodeLike(original, spliceRecordings(new YamlSource(original, file), changed));
  const reread = parseDrill(bytes, file, project.config).scenarios.flatMap(({ steps }) => steps);
  const meant = (step: Step): Json =>
    asJson({
      ...step,
      at: null,
      ...(step.kind === "request" && recordings.has(step) && { recorded: recordings.get(step) }),
    });
  const wrong = drill.scenarios
    .flatMap(({ steps }) => steps)
    .find((step, i) => !reread[i] || !equalJson(meant(step), meant(reread[i])));
  if (wrong) {
    const next = "If the step shares a YAML anchor with another that gets a different answer, write it out in full.";
    throw new UsageError("This step's recording would not read back the same, so the file was left alone.", {
      at: wrong.at,
      next,
    });
  }
  return bytes;
}

/** Replaces a file atomically, keeping its mode, and through a link if it is one. */
export function replaceFile(root: string, file: string, bytes: Buffer): void {
  const path = realpathSync(resolve(root, file));
  writeWhole(path, file, bytes, (draft) => {
    chmodSync(draft, statSync(path).mode);
    renameSync(draft, path);
  });
}
