/** The manual's reference lists and tables, as Markdown. */
import * as z from "zod";
import { describeBytes, LIMITS } from "../../src/core/limits.js";
import { RULES, type RuleLevel } from "../../src/core/rules.js";
import { configFile } from "../../src/project/keys/config.js";
import { dependencySchema } from "../../src/project/keys/dependency.js";
import { budgetSchema } from "../../src/project/keys/drill.js";
import { serviceSchema } from "../../src/project/keys/service.js";
import { anyStep } from "../../src/steps/read.js";
import { expectation } from "../../src/steps/request/expect.js";
import { LAYERS } from "../layers.js";
import { defaultOf } from "./schemas.js";

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

/** The sentence that follows a key's meaning, if there is one. Most keys have no default, so a column would be mostly empty. */
function describeDefault(schema: z.core.$ZodType): string {
  if (!z.safeParse(schema, undefined).success) return " Required.";
  const fallback = defaultOf(schema);
  return fallback === undefined ? "" : ` Default: \`${fallback}\`.`;
}

/** The keys of a mapping. */
function keys(shape: z.ZodRawShape, without: z.ZodRawShape = {}): string {
  return Object.entries(shape)
    .filter(([key]) => !(key in without))
    .map(([key, schema]) => {
      const meaning = z.globalRegistry.get(schema)?.description;
      if (!meaning) throw new Error(`The key "${key}" has no description`);
      return `- \`${key}\`: ${meaning}${describeDefault(schema)}`;
    })
    .join("\n");
}

const LEVEL_HEADINGS: Record<RuleLevel, string> = { error: "Errors", warning: "Warnings", off: "Off by default" };

/** A rule's reason and fix are left out, since each of its findings prints them. */
function rules(): string {
  return Object.entries(LEVEL_HEADINGS)
    .map(([level, heading]) => {
      const items = Object.entries(RULES).flatMap(([id, rule]) =>
        rule.level === level ? `- \`${id}\`: ${rule.when}` : [],
      );
      return `## ${heading}\n\n${items.join("\n")}`;
    })
    .join("\n\n");
}

function folders(): string {
  const rows = Object.entries(LAYERS).map(([folder, { job, imports }]) => [
    `\`${folder}\``,
    job,
    [imports].flat().join(", "),
  ]);
  return table(["Folder", "Job", "May also import"], rows);
}

const LIMIT_ROWS: Record<keyof typeof LIMITS, [what: string, limit: string, past: string]> = {
  fileBytes: ["`firedrill.yaml` or a drill file", describeBytes(LIMITS.fileBytes), "Exit 2"],
  nesting: [
    "Nesting in a file or a JSON response",
    `${LIMITS.nesting} levels`,
    "Exit 2 for a file, `mismatch` for a response",
  ],
  expandedValues: [
    "A file with its YAML aliases expanded",
    `${LIMITS.expandedValues.toLocaleString("en")} values`,
    "Exit 2",
  ],
  responseBytes: ["A response body, before and after decompression", describeBytes(LIMITS.responseBytes), "`mismatch`"],
  recordedBytes: [
    "A body that `record` writes out",
    describeBytes(LIMITS.recordedBytes),
    "It is pinned by its SHA-256",
  ],
  textEdits: [
    "Words and marks, other than ids, in which a text differs between the two runs of `record`",
    LIMITS.textEdits.toLocaleString("en"),
    "`flaky`",
  ],
};

/** By page, and by the name in each section's marker. */
export const SECTIONS: Record<string, Record<string, string>> = {
  "ARCHITECTURE.md": { folders: folders() },
  "docs/config.md": {
    top: keys(configFile.shape),
    service: keys(serviceSchema.shape),
    dependency: keys(dependencySchema.shape),
  },
  "docs/drills.md": { step: keys(anyStep.shape), expect: keys(expectation.shape) },
  "docs/budgets.md": { budget: keys(budgetSchema.shape, anyStep.shape) },
  "docs/rules.md": { rules: rules() },
  "docs/limits.md": { limits: table(["What", "Limit", "Past it"], Object.values(LIMIT_ROWS)) },
};
