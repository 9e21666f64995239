/** JSON Schemas for editors. They check the shape of a file; names and combinations of keys are the loader's to check. */
import * as z from "zod";
import { RULES } from "../../src/core/rules.js";
import { acceptedFile } from "../../src/project/accepted.js";
import { configFile } from "../../src/project/keys/config.js";
import { drillFile } from "../../src/project/keys/drill.js";
import { scalar, version } from "../../src/schema/values.js";
import { anyStep } from "../../src/steps/read.js";

type Schema = z.core.JSONSchema.BaseSchema;

/** zod leaves out a default that stands behind a transform, so it is asked what it makes of a missing value. */
export function defaultOf(schema: z.core.$ZodType): string | number | boolean | undefined {
  if (schema instanceof z.ZodPrefault) return String(schema.def.defaultValue);
  const value: unknown = schema instanceof z.ZodDefault ? schema.def.defaultValue : undefined;
  return typeof value === "number" || typeof value === "boolean" ? value : undefined;
}

/** The loader checks a rule's id in code, to suggest the nearest. An editor needs the list. */
function ruleLevels(): Schema {
  const properties = Object.entries(RULES).map(([id, { level, when }]) => [
    id,
    { description: when, enum: ["error", "warning", "off"], default: level },
  ]);
  return { type: "object", properties: Object.fromEntries(properties), additionalProperties: false };
}

function replace(target: Schema, source: Schema): void {
  for (const key of Object.keys(target)) if (key !== "description") delete target[key];
  Object.assign(target, source);
}

function refine({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodType; jsonSchema: Schema }): void {
  if (zodSchema === version) replace(jsonSchema, { enum: [1, "1"] });
  if (zodSchema === configFile.shape.rules) replace(jsonSchema, { anyOf: [ruleLevels(), { type: "null" }] });
  // One of a scalar's choices is a class, for long numbers. It comes out as `{}`, which would let anything through.
  if (zodSchema === scalar) replace(jsonSchema, { type: ["string", "number", "boolean"] });
  const fallback = defaultOf(zodSchema);
  if (fallback !== undefined) jsonSchema.default = fallback;
}

function toSchema(title: string, schema: z.ZodType): Schema {
  anyStep.register(z.globalRegistry, { id: "step" });
  // Draft 7 is the newest that every editor reads.
  const options = { io: "input", target: "draft-7", unrepresentable: "any", override: refine } as const;
  return { title, ...z.toJSONSchema(schema, options) };
}

export const configSchema = toSchema("firedrill.yaml", configFile);
export const acceptedSchema = toSchema("firedrill.accepted.yaml", acceptedFile);
export const drillSchema = toSchema("A firedrill drill", drillFile);
