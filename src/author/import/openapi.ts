import { randomUUID } from "node:crypto";
import type { ExampleField, ExampleOperation } from "../../contract/examples/operations.js";
import { isCovered } from "../../contract/parameters/write.js";
import { isObject } from "../../util/json.js";
import type { Call, Visit } from "../call.js";
import { wordsOf } from "../draft/words.js";
import { toCall } from "./openapi-call.js";

/** A scenario for each operation and example body. An operation on one item first creates that item, if it can. */
export function exampleVisits(operations: ExampleOperation[]): { visits: Visit[]; notes: string[] } {
  const visits: Visit[] = [];
  const notes: string[] = [];
  for (const operation of operations) {
    const { calls, ids } = prepare(operation, operations);
    const lacking = lacks(operation, ids);
    if (lacking) {
      notes.push(`Left out ${operation.name}: the document has no example of ${lacking}.`);
      continue;
    }
    notes.push(...guessesIn(operation));
    for (const body of operation.bodies.length > 0 ? operation.bodies : [undefined]) {
      const name = body?.name && operation.bodies.length > 1 ? `${operation.name} (${body.name})` : operation.name;
      visits.push({ name, calls: [...calls, toCall(operation, filled(operation, ids), body)] });
    }
  }
  return { visits, notes };
}

/** Where the document does not say how to send an example, or a drill cannot send it that way. */
function guessesIn({ name, fields, bodies, doubts }: ExampleOperation): string[] {
  const nested = fields.filter(({ type, style, value = null }) => type === undefined && !isCovered(value, style));
  const mixed = bodies.find(({ type, value }) => /^multipart\/(?!form-data)/.test(type) && isObject(value));
  return [
    ...nested.map(({ description }) => `OpenAPI does not say how to write the example of ${description} in its style`),
    ...(mixed ? [`the body is sent as multipart/form-data, and not as ${mixed.type}`] : []),
    ...doubts,
  ].map((text) => `${name}: ${text}. Check the step.`);
}

/** `ids` holds a value for each of the path's first parameters, in order, where an earlier call will make one. */
function prepare(
  { template, fields }: ExampleOperation,
  all: ExampleOperation[],
): { calls: Call[]; ids: (string | undefined)[] } {
  const calls: Call[] = [];
  const ids: (string | undefined)[] = [];
  const shape = (path: string): string => path.replace(/\{[^}]*\}/g, "{}").replace(/\/$/, "");
  for (const { 1: name = "", index } of template.matchAll(/\{([^}]*)\}/g)) {
    const creator = all.find((one) => one.method === "POST" && shape(one.template) === shape(template.slice(0, index)));
    const property = [name, wordsOf(name).at(-1)].find((one) => one && creator?.returns.includes(one));
    // Only a whole segment can be tied to an earlier answer.
    const isMarked = fields.some((field) => field.name === name && /^(matrix|label)$/.test(field.style.name));
    const isWhole = !isMarked && template.split("/").includes(`{${name}}`);
    if (!creator || !property || !isWhole || lacks(creator, ids)) {
      ids.push(undefined);
      continue;
    }
    const id = randomUUID();
    calls.push({ ...toCall(creator, filled(creator, ids), creator.bodies[0]), returns: { [property]: id } });
    ids.push(id);
  }
  return { calls, ids };
}

function filled({ template, fields }: ExampleOperation, ids: (string | undefined)[]): ExampleField[] {
  const names = [...template.matchAll(/\{([^}]*)\}/g)].map(([, name]) => name);
  return fields.map((field) =>
    field.place === "path" ? { ...field, value: ids[names.indexOf(field.name)] ?? field.value } : field,
  );
}

/** The first thing that the call needs and has no value for. */
function lacks(operation: ExampleOperation, ids: (string | undefined)[]): string | undefined {
  const fields = filled(operation, ids);
  const undeclared = /\{[^}]*\}/.exec(
    fields.reduce((path, { name }) => path.replaceAll(`{${name}}`, ""), operation.template),
  );
  if (operation.needsBody && operation.bodies.length === 0) return "its body";
  const [body] = operation.bodies;
  if (body && typeof body.value === "object" && !/[/+]json\b|^multipart\/|form-urlencoded/.test(body.type))
    return `its body as ${body.type}`;
  return (
    fields.find(({ place, value }) => value === undefined || (place === "path" && value === ""))?.description ??
    undeclared?.[0]
  );
}
