/** The body of a request that was captured or imported. */
import { isUtf8 } from "node:buffer";
import { parseJson } from "../core/parse-json.js";
import type { Json } from "../util/json.js";

export interface Upload {
  filename: string;
  type?: string;
  bytes: Buffer;
}

export type Part = string | { text: string; type: string } | Upload;

/** `source` is the text that a body was taken apart from. `hadHeaders`: a part had more than a name and a type. */
export type Payload =
  | { kind: "json"; json: Json; source?: string }
  | { kind: "form"; fields: [name: string, value: string][]; source?: string }
  | { kind: "multipart"; fields: [name: string, value: Part][]; hadHeaders?: boolean }
  | { kind: "text"; text: string }
  | { kind: "bytes"; bytes: Buffer };

/** Takes a request's body apart where a drill can put it together again, and keeps it whole where not. */
export async function readPayload(contentType: string, bytes: Buffer): Promise<Payload | undefined> {
  if (bytes.length === 0) return undefined;
  if (/^multipart\/form-data/i.test(contentType)) return readMultipart(contentType, bytes);
  if (!isUtf8(bytes) || bytes.includes(0)) return { kind: "bytes", bytes };
  const text = bytes.toString();

  // JSON is often sent under another type: curl's default is a form's, and fetch's is text/plain.
  const parsed = /json/i.test(contentType) || /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
  if (parsed && "json" in parsed && parsed.duplicateKey === undefined)
    return { kind: "json", json: parsed.json, source: text };
  const isForm = /x-www-form-urlencoded/i.test(contentType) && text.split("&").every((pair) => pair.includes("="));
  return isForm ? { kind: "form", fields: [...new URLSearchParams(text)], source: text } : { kind: "text", text };
}

async function readMultipart(contentType: string, bytes: Buffer): Promise<Payload> {
  const message = new globalThis.Response(bytes, { headers: { "content-type": contentType } });
  const entries = [...((await message.formData().catch(() => undefined)) ?? [])];
  if (entries.length === 0) return { kind: "bytes", bytes };
  // `formData` forgets the type of a part that is no file.
  const boundary = /boundary="?([^";]+)/i.exec(contentType)?.[1];
  const raw = bytes.toString("latin1").split(`--${boundary}\r\n`).slice(1);
  const heads = raw.map((part) => part.split("\r\n\r\n", 1)[0] ?? "");
  const fields: [string, Part][] = [];
  for (const [index, [name, value]] of entries.entries()) {
    const type = /^content-type: *(.+)/im.exec(heads[index] ?? "")?.[1];
    if (typeof value === "string") fields.push([name, type ? { text: value, type } : value]);
    else
      fields.push([
        name,
        { filename: value.name, type: type ?? value.type, bytes: Buffer.from(await value.arrayBuffer()) },
      ]);
  }
  const hadHeaders = heads.some((head) => /^(?!content-(disposition|type|length):)[\w-]+:/im.test(head));
  return { kind: "multipart", fields, ...(hadHeaders && { hadHeaders }) };
}
