/** A request body that is, or may hold, a file. */
import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import { UsageError } from "../../../core/errors.js";
import { renderText, type Scope } from "../../../core/template.js";
import type { ReadFile } from "../../../model/config.js";
import type { MultipartField, RequestSpec } from "../../../model/drill.js";
import { joinBytes } from "./join-bytes.js";
import type { Payload } from "./written-payload.js";

async function multipart(
  fields: Record<string, MultipartField>,
  render: (text: string) => string,
  load: (name: string) => Buffer,
): Promise<Payload> {
  const boundary = `----${randomBytes(16).toString("hex")}`;
  const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const named = Object.entries(fields).flatMap(([name, field]) => [field].flat().map((part) => [name, part] as const));
  const parts = named.flatMap(([name, field]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    if (typeof field === "string") return [`${head}\r\n\r\n${render(field)}\r\n`];
    if ("text" in field) return [`${head}\r\nContent-Type: ${field.type}\r\n\r\n${render(field.text)}\r\n`];
    const { file, type = "application/octet-stream", filename = posix.basename(file) } = field;
    return [
      `${head}; filename=${quoted(render(filename))}\r\nContent-Type: ${type}\r\n\r\n`,
      load(render(file)),
      "\r\n",
    ];
  });
  const bytes = [...parts, `--${boundary}--\r\n`].map((part) => (typeof part === "string" ? Buffer.from(part) : part));
  return { body: await joinBytes(bytes), type: `multipart/form-data; boundary=${boundary}` };
}

export async function uploadOf(spec: RequestSpec, scope: Scope, read: ReadFile): Promise<Payload | undefined> {
  const render = (text: string): string => renderText(text, scope);
  const load = (name: string): Buffer => {
    const bytes = read(posix.isAbsolute(name) ? name : posix.join(posix.dirname(spec.at.file), name));
    if (!bytes) throw new UsageError(`There is no file ${name} beside ${spec.at.file}.`, { at: spec.at });
    return bytes;
  };
  if (spec.file !== undefined) return { body: load(render(spec.file)), type: "application/octet-stream" };
  return spec.multipart && multipart(spec.multipart, render, load);
}
