import { parseJson } from "../core/parse-json.js";
import type { HeaderList, Response } from "../util/http.js";
import { type Json, stringifyJson } from "../util/json.js";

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

/** A request that was captured or imported, with its answer where that is known. */
export interface Call {
  method: string;
  /** With the query. */
  path: string;
  headers: HeaderList;
  payload?: Payload;
  follow?: boolean;
  /** It was written, not sent, so `$NAME` in its address, its headers or a credential stands for a variable. */
  hasVariables?: boolean | "in credentials";
  /** Somebody chose each of its headers, and to send it, so nothing is dropped as a browser's own doing. */
  isHandWritten?: boolean;
  /** What the marks of later calls know it by. */
  id?: number;
  /** The client asked more than once, and got another answer at first. */
  awaited?: boolean;
  /** For a call with no response: what it will return, with made-up values that later calls may send. */
  returns?: Json;
  response?: Omit<Response, "ms">;
}

/** Calls that belong together, and become one scenario. */
export interface Visit {
  name: string;
  calls: Call[];
  /** It was watched as it happened, so there is no source whose headers the user would expect to see. */
  isCaptured?: boolean;
  /** Each text that its script put in a variable, with the variable's name. */
  assigned?: ReadonlyMap<string, string>;
}

export interface Imported {
  visits: Visit[];
  /** What was left out, and why. */
  notes: string[];
}

/** All the text of a request: the `values`, in which a drill takes variables, and what is `fixed`. */
export function textsOf({ method, path, headers, payload }: Call): { values: string[]; fixed: string[] } {
  const [values, fixed] = [[path], [method.toLowerCase()]];
  if (payload?.kind === "json") values.push(stringifyJson(payload.json));
  if (payload?.kind === "text") values.push(payload.text);
  if (payload?.kind === "bytes") fixed.push(payload.bytes.toString("latin1"));
  for (const [name, part] of [...headers, ...(payload && "fields" in payload ? payload.fields : [])]) {
    fixed.push(name);
    if (typeof part === "string") values.push(part);
    else {
      values.push("text" in part ? part.text : "");
      fixed.push(part.type ?? "", "bytes" in part ? part.filename + part.bytes.toString("latin1") : "");
    }
  }
  return { values, fixed };
}

/** A header is bytes, and a drill writes each as one character. */
export function asHeaderBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

function utf8(bytes: Buffer): string | undefined {
  const text = bytes.toString();
  return !text.includes("\0") && Buffer.from(text).equals(bytes) ? text : undefined;
}

/** Takes a request's body apart where a drill can put it together again, and keeps it whole where not. */
export async function readPayload(contentType: string, bytes: Buffer): Promise<Payload | undefined> {
  if (bytes.length === 0) return undefined;
  if (/^multipart\/form-data/i.test(contentType)) return readMultipart(contentType, bytes);
  const text = utf8(bytes);
  if (text === undefined) return { kind: "bytes", bytes };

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
