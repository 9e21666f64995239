/** A call's body as the keys of a step. */
import { extname } from "node:path";
import { escapeTemplate } from "../../core/template.js";
import { groupBy } from "../../util/group.js";
import { headerValues } from "../../util/http.js";
import { equalJson, type Json, type JsonObject } from "../../util/json.js";
import { given } from "../../util/objects.js";
import { type Call, describeCall } from "../call.js";
import { showMarks } from "../marks.js";
import type { Part } from "../payload.js";
import { changeIn } from "./respelling.js";
import type { Rewriter } from "./rewrite.js";
import type { Secrets } from "./secrets.js";
import { freeName } from "./words.js";

/** The files that a drill sends, by their path from its folder. */
export class Uploads {
  readonly files = new Map<string, Buffer>();

  constructor(
    private readonly folder: string,
    private readonly secrets: Secrets,
    private readonly notes: Set<string>,
  ) {}

  /** The client chose `filename`, so only its plain characters become part of a path. */
  attach(filename: string, bytes: Buffer): string {
    const plain =
      filename
        .replace(/[^\w.-]+/g, "_")
        .replace(/^\.+|\.drill(?=\.)|^firedrill(?=\.)/gi, "_")
        .slice(-80) || "upload";
    const extension = extname(plain);
    const stem = `${this.folder}/${plain.slice(0, plain.length - extension.length)}`;
    const path = freeName(stem, (one) => this.files.has(one + extension), "-") + extension;
    const blanked = this.secrets.blank(bytes);
    if (!blanked.equals(bytes)) this.notes.add(`The upload ${path} held a secret, which was blanked out.`);
    if (bytes.length === 0 && filename) {
      this.notes.add(`The upload ${path} is empty. A browser's export leaves a file's content out: put it there.`);
    }
    this.files.set(path, blanked);
    return path;
  }
}

/** A name that is repeated gets a list. */
function byName<Value>(fields: [string, Value][], write: (name: string, value: Value) => Json): JsonObject {
  const entries = [...groupBy(fields, ([name]) => name)].map(([name, all]): [string, Json] => {
    const values = all.map(([, value]) => write(name, value));
    return [name, values.length > 1 ? values : (values[0] ?? "")];
  });
  return Object.fromEntries(entries);
}

function keysOf({ payload }: Call, rewrite: Rewriter, uploads: Uploads): JsonObject {
  const writePart = (name: string, part: Part): Json => {
    if (typeof part === "string") return rewrite.field(name, part);
    if ("text" in part) return { text: rewrite.field(name, part.text), type: part.type };
    const file = uploads.attach(part.filename, part.bytes);
    const filename = file.endsWith(`/${part.filename}`) ? undefined : escapeTemplate(part.filename);
    return given({ file, type: part.type || undefined, filename }) as JsonObject;
  };
  switch (payload?.kind) {
    case undefined:
      return {};
    case "json":
      return { json: rewrite.json(payload.json) };
    case "text":
      return { body: rewrite.text(payload.text) };
    case "bytes":
      return { file: uploads.attach("body.bin", payload.bytes) };
    case "form":
      return { form: byName(payload.fields, (name, value) => rewrite.field(name, value)) };
    case "multipart":
      return { multipart: byName(payload.fields, writePart) };
  }
}

/**
 * Where a drill would put the body together in another way, it keeps the text, and `type` is what to send that as. It
 * cannot if an id or a credential in it was replaced, and then says so.
 */
export function bodyOf(
  call: Call,
  rewrite: Rewriter,
  uploads: Uploads,
  notes: Set<string>,
): { body: JsonObject; type?: string } {
  const { payload, headers } = call;
  const body = keysOf(call, rewrite, uploads);
  const change = changeIn(call);
  if (!payload || !change) return { body };
  if ("source" in payload && payload.source !== undefined) {
    const untouched = payload.kind === "json" ? payload.json : byName(payload.fields, (_, value) => value);
    if (equalJson(untouched, body[payload.kind])) {
      return { body: { body: rewrite.text(payload.source) }, type: headerValues(headers, "content-type")[0] };
    }
  }
  const request = showMarks(describeCall(call));
  notes.add(`The body of ${request} is sent with ${change}. If that matters, write it out under \`body\`.`);
  return { body };
}
