/** The values that an answer takes from its call. */

import type { IncomingMessage } from "node:http";
import { parseJson } from "../../../core/parse-json.js";
import { groupBy } from "../../../util/group.js";
import { withoutQuery } from "../../../util/http.js";
import { isObject, type Json, member, toNumber } from "../../../util/json.js";
import { LONGEST_BODY } from "../calls.js";
import { type Echo, stepsOf } from "./names.js";
import { readTarget } from "./route.js";

export type Parts = Partial<Record<Echo["part"], Json>>;

type Field = { steps: string[]; value: string };

/** `a[b]=1` is a mapping and `a[0]=1` a list, as SDKs mean them. A name that comes more than once is a list too. */
function nested(fields: Field[]): Json {
  const deeper = fields.filter(({ steps }) => steps.length > 0);
  if (deeper.length === 0) return fields.length > 1 ? fields.map(({ value }) => value) : (fields[0]?.value ?? {});
  const members = [...groupBy(deeper, ({ steps }) => steps[0] ?? "")].map(([name, own]): [string, Json] => [
    name,
    nested(own.map(({ steps, value }) => ({ steps: steps.slice(1), value }))),
  ]);
  const isList = members.every(([name], index) => name === String(index));
  return isList ? members.map(([, value]) => value) : Object.fromEntries(members);
}

/** A file stands for its name. */
function fieldsOf(pairs: Iterable<[string, string | File]>): Json {
  return nested(
    [...pairs].map(([name, it]) => ({ steps: stepsOf(name), value: typeof it === "string" ? it : it.name })),
  );
}

/** It only listens, since the call log reads the same stream. */
function bytesOf(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= LONGEST_BODY) chunks.push(chunk);
      else reject(new Error("its body is over 1 MiB"));
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    request.on("close", () => reject(new Error("its body was cut short")));
  });
}

async function readBody(request: IncomingMessage): Promise<Parts> {
  const { "content-type": type = "", "content-encoding": encoding = "identity" } = request.headers;
  const bytes = await bytesOf(request);
  if (bytes.length === 0) return { json: null, form: {} };
  if (encoding !== "identity") throw new Error("its body is compressed");
  const parsed = parseJson(bytes.toString());
  if (parsed && "json" in parsed) return { json: parsed.json };
  const form = await new Response(bytes, { headers: { "content-type": type } }).formData().catch(() => undefined);
  return form ? { form: fieldsOf(form) } : {};
}

/** Waits for the body only if one of the echoes is from it. */
export async function readParts(request: IncomingMessage, echoes: Echo[]): Promise<Parts> {
  const { url = "", headers } = request;
  const { segments, query } = readTarget(url);
  return {
    ...(echoes.some(({ part }) => part === "json" || part === "form") && (await readBody(request))),
    path: [withoutQuery(url), ...segments.slice(1)],
    query: fieldsOf(query),
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)])),
  };
}

function converted(value: Json, { as, part, steps }: Echo): Json {
  if (!as || typeof value !== "string") return value;
  if (as === "number" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value)) return toNumber(value);
  if (as === "boolean" && /^(true|false|1|0)$/i.test(value)) return /^(true|1)$/i.test(value);
  throw new Error(`${["request", part, ...steps].join(".")} is not a ${as}`);
}

/** Nothing for a field that the call leaves out. Throws if its body is of another kind than the echo takes it for. */
export function echoed(echo: Echo, parts: Parts): Json | undefined {
  const { part, steps } = echo;
  let value = parts[part];
  if (value === undefined) throw new Error(`its body is not ${part === "json" ? "JSON" : "a form"}`);
  for (const step of part === "path" && steps.length === 0 ? ["0"] : steps) {
    if (Array.isArray(value)) value = value[Number(step)];
    else value = isObject(value) ? member(value, step) : undefined;
  }
  return value === undefined ? undefined : converted(value, echo);
}
