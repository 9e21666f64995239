/** Makes the base's requests fit to be compared with the branch's, and to be sent in the branch's project. */
import { posix } from "node:path";
import type { Project, ReadFile } from "../model/config.js";
import type { MultipartPart, RequestSpec, Step } from "../model/drill.js";
import { isSame } from "../policy/change.js";
import { respell } from "../policy/respell.js";
import { findRenames, respellStep } from "../steps/compare/variables.js";
import { pathOf } from "../steps/request/sent.js";
import { given, mapValues } from "../util/objects.js";

/** A body file of the base is named `.base/<its path in hex>/<its name>`, which holds wherever its step is put. */
const BASE_FILE = /(?:^|\/)\.base\/([\da-f]+)\/[^/]+$/;

function withBaseFiles<T extends RequestSpec>(request: T): T {
  const rename = (file: string): string =>
    `.base/${Buffer.from(pathOf(request, file)).toString("hex")}/${posix.basename(file)}`;
  const { file, multipart } = request;
  const inPart = (part: MultipartPart): MultipartPart =>
    typeof part === "object" && "file" in part ? { ...part, file: rename(part.file) } : part;
  return given({
    ...request,
    file: file && rename(file),
    multipart: multipart && mapValues(multipart, (field) => (Array.isArray(field) ? field.map(inPart) : inPart(field))),
  });
}

/** Reads the branch's files, and the body files of the base's requests. One that git never had is taken from disk. */
export function readBoth(base: Project, branch: Project): ReadFile {
  return (file) => {
    const hex = BASE_FILE.exec(file)?.[1];
    if (!hex) return branch.read(file);
    const path = Buffer.from(hex, "hex").toString();
    return base.read(path) ?? branch.read(path);
  };
}

/** The base with its body files named for `readBoth`, and with the branch's names for what `before` captures. */
export function withBaseRequests(base: Project, branch: Project): Project {
  const renames = findRenames(base.config.before, branch.config.before);
  const request = <T extends RequestSpec>(spec: T): T => withBaseFiles(respellStep(spec, renames));
  const step = (one: Step): Step => {
    if (one.kind !== "together") return one.kind === "request" ? request(one) : respellStep(one, renames);
    const [first, ...others] = one.requests;
    return { ...one, requests: [request(first), ...others.map(request)] };
  };
  const { config, drills } = base;
  const renamed = respell(config.stranger, renames);
  // In the branch's own spelling, if that is all that differs.
  const stranger = isSame(renamed, respell(branch.config.stranger)) ? branch.config.stranger : renamed;
  return {
    ...base,
    config: { ...config, before: config.before.map(step), traffic: config.traffic.map(request), stranger },
    drills: drills.map(({ file, scenarios, budgets }) => ({
      file,
      scenarios: scenarios.map((scenario) => ({ ...scenario, steps: scenario.steps.map(step) })),
      budgets: budgets.map(request),
    })),
  };
}
