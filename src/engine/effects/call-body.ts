/** The body of an outgoing call, in the form that a drill gives it. */
import { LIMITS } from "../../core/limits.js";
import { digestOf } from "../../util/digest.js";
import { groupBy } from "../../util/group.js";
import { type HeaderList, headerValues } from "../../util/http.js";
import type { Json, JsonObject } from "../../util/json.js";
import { decodeBody } from "../client/http/body.js";

const LARGEST_DECOMPRESSED = 4 * LIMITS.recordedBytes;

/** A name that comes more than once has a list. */
function fieldsOf(entries: [string, Json][]): JsonObject {
  const byName = [...groupBy(entries, ([name]) => name)];
  return Object.fromEntries(
    byName.map(([name, all]) => [name, all.length > 1 ? all.map(([, value]) => value) : all[0][1]]),
  );
}

async function partOf(value: string | File): Promise<Json> {
  if (typeof value === "string") return value;
  const { name: filename, type } = value;
  const content = await contentOf(Buffer.from(await value.arrayBuffer()), [
    ["content-type", type.replace(/.*octet-stream/, "")],
  ]);
  return { filename, type, ...content };
}

async function multipartOf(bytes: Buffer, contentType: string): Promise<JsonObject | undefined> {
  const form = await new Response(bytes, { headers: { "content-type": contentType } })
    .formData()
    .catch(() => undefined);
  const parts = [...(form ?? [])].map(async ([name, value]): Promise<[string, Json]> => [name, await partOf(value)]);
  return form && { multipart: fieldsOf(await Promise.all(parts)) };
}

/** One of `json`, `form`, `multipart`, `text` and `bytes`, or nothing for an empty body. */
export async function contentOf(raw: Buffer, headers: HeaderList): Promise<JsonObject> {
  const { bytes, text, json, defect } = decodeBody(raw, headers, LARGEST_DECOMPRESSED);
  const [contentType = ""] = headerValues(headers, "content-type");
  if (bytes.length === 0) return {};
  const parts = /^multipart\/form-data/i.test(contentType) && !defect && (await multipartOf(bytes, contentType));
  if (parts) return parts;
  if (text === undefined || text.includes("\0") || bytes.length > LIMITS.recordedBytes)
    return { bytes: digestOf(bytes) };
  if (json !== undefined) return { json };
  const isForm = /^application\/x-www-form-urlencoded/i.test(contentType);
  return isForm ? { form: fieldsOf([...new URLSearchParams(text)]) } : { text };
}
