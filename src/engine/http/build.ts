/** From a step's request, with its `${{ … }}`, to the bytes that are sent. */
import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import type { ReadFile } from "../../model/config.js";
import type { MultipartField, RequestSpec } from "../../model/drill.js";
import { UsageError } from "../../model/errors.js";
import type { HeaderList, Request } from "../../model/exchange.js";
import { stringifyJson } from "../../model/json.js";
import { asText, parseTemplate, renderJson, renderText, type Scope } from "../../model/template.js";

interface Payload {
  body: Buffer;
  type: string;
}

/** A value inside a path is one piece of it, whatever it holds. A value that starts the path is a whole address. */
function renderPath(spec: RequestSpec, base: URL, scope: Scope): string {
  const parts = parseTemplate(spec.path);
  const text = parts
    .map((part, index) =>
      typeof part === "string" ? part : (index === 0 ? String : encodeURIComponent)(asText(scope(part.name))),
    )
    .join("")
    .replace(/[^!-~]+/g, (raw) =>
      [...Buffer.from(raw)].map((byte) => `%${byte.toString(16).padStart(2, "0").toUpperCase()}`).join(""),
    );
  if (typeof parts[0] === "string") return base.pathname.replace(/\/$/, "") + text;
  const address = URL.canParse(text, base.href) ? new URL(text, base) : undefined;
  if (address && isSameService(address, base)) return address.pathname + address.search;
  throw new UsageError(`"${text}" is not a path of the service.`, { at: spec.at });
}

/** A service may call itself localhost. */
export function isSameService(address: URL, base: URL): boolean {
  const fold = ({ origin }: URL): string => origin.replace(/\/\/(localhost|127\.0\.0\.1|\[::1\])(?=:|$)/, "//");
  return fold(address) === fold(base);
}

function payloadOf(spec: RequestSpec, scope: Scope, read: ReadFile): Payload | undefined {
  const render = (text: string): string => renderText(text, scope);
  const load = (name: string): Buffer => {
    const bytes = read(posix.isAbsolute(name) ? name : posix.join(posix.dirname(spec.at.file), name));
    if (!bytes) throw new UsageError(`There is no file ${name} beside ${spec.at.file}.`, { at: spec.at });
    return bytes;
  };
  if (spec.json !== undefined)
    return { body: Buffer.from(stringifyJson(renderJson(spec.json, scope))), type: "application/json" };
  if (spec.body !== undefined) return { body: Buffer.from(render(spec.body)), type: "text/plain; charset=utf-8" };
  if (spec.file !== undefined) return { body: load(render(spec.file)), type: "application/octet-stream" };
  if (spec.multipart) return multipart(spec.multipart, render, load);
  if (!spec.form) return undefined;
  const pairs = Object.entries(spec.form).flatMap(([key, values]) =>
    [values].flat().map((value): [string, string] => [key, render(value)]),
  );
  return { body: Buffer.from(new URLSearchParams(pairs).toString()), type: "application/x-www-form-urlencoded" };
}

function multipart(
  fields: Record<string, MultipartField>,
  render: (text: string) => string,
  load: (name: string) => Buffer,
): Payload {
  const boundary = `----${randomBytes(16).toString("hex")}`;
  const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = Object.entries(fields).flatMap(([name, field]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    if (typeof field === "string") return [`${head}\r\n\r\n${render(field)}\r\n`];
    const { file, type = "application/octet-stream", filename = posix.basename(file) } = field;
    return [
      `${head}; filename=${quoted(render(filename))}\r\nContent-Type: ${type}\r\n\r\n`,
      load(render(file)),
      "\r\n",
    ];
  });
  const body = Buffer.concat([...parts, `--${boundary}--\r\n`].map((part) => Buffer.from(part)));
  return { body, type: `multipart/form-data; boundary=${boundary}` };
}

export interface BuildOptions {
  base: URL;
  scope: Scope;
  read: ReadFile;
  userAgent: string;
}

export function buildRequest(spec: RequestSpec, { base, scope, read, userAgent }: BuildOptions): Request {
  const payload = payloadOf(spec, scope, read);
  const own = Object.entries(spec.headers ?? {}).map(([name, text]): [string, string] => {
    const value = renderText(text, scope);
    if (/[^\t -~\x80-\xff]/.test(value)) {
      throw new UsageError(`The header ${name} holds a line break or another character that HTTP cannot carry.`, {
        at: spec.at,
      });
    }
    return [name.toLowerCase(), value];
  });
  const defaults: HeaderList = [
    ["host", base.host],
    ["user-agent", userAgent],
    ["accept", "*/*"],
  ];
  if (payload) defaults.push(["content-type", payload.type]);
  if (payload || /^(POST|PUT|PATCH)$/.test(spec.method))
    defaults.push(["content-length", String(payload?.body.length ?? 0)]);
  const headers = [...defaults.filter(([name]) => !own.some(([given]) => given === name)), ...own];
  return { method: spec.method, path: renderPath(spec, base, scope), headers, body: payload?.body };
}
