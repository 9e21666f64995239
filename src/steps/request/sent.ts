/** The keys that say what a request sends. A step and a budget both have them. */

import { posix } from "node:path";
import * as z from "zod";
import type { ReadFile } from "../../model/config.js";
import type { MultipartField, MultipartPart, RequestSpec } from "../../model/drill.js";
import { type Change, isSame, lost } from "../../policy/change.js";
import { compareAllowance, identifying } from "../../policy/common.js";
import { contentOf } from "../../policy/content.js";
import { compareKeys, type GuardContext, identityOf } from "../../policy/policy.js";
import { type Keys, key, type RawMapping, readKeys } from "../../schema/key.js";
import { checkTemplates } from "../../schema/names.js";
import { errorAt, type Place, readScalar, readTextList, readTexts, spanOf, within } from "../../schema/place.js";
import {
  duration,
  flag,
  headers,
  json,
  mapping,
  oneOrMore,
  scalar,
  splitRequestLine,
  wholeNumber,
  words,
} from "../../schema/values.js";
import { describeRequest } from "../../util/http.js";
import { lowerCaseKeys, mapValues } from "../../util/objects.js";
import { SIGN_KEY } from "./sign.js";

export const REQUEST_LINE = "The method and the path: `GET /orders?page=2`.";

const BODY_KEYS = ["json", "body", "form", "multipart", "file"];

const upload = mapping({ file: words, type: words.optional(), filename: z.string().optional() });

const PART = "must be text, { text, type } or { file }";
const part = z.union([upload, mapping({ text: scalar, type: words }), scalar], PART);

function readPart(raw: z.output<typeof part>, place: Place): MultipartPart {
  if (typeof raw !== "object" || "digits" in raw) return readScalar(raw, place);
  return "file" in raw ? raw : { ...raw, text: readScalar(raw.text, within(place, "text")) };
}

/** The path from the project's folder of a file that the request names. */
export function pathOf({ at }: RequestSpec, name: string): string {
  return posix.isAbsolute(name) ? name : posix.join(posix.dirname(at.file), name);
}

/** A file counts by its content, so that it may move and may not change. */
function fileSent(name: string, request: RequestSpec, read: ReadFile): string {
  const bytes = read(pathOf(request, name));
  return bytes ? `sha256 ${contentOf(bytes)}` : posix.basename(name);
}

function fieldSent(field: MultipartField, request: RequestSpec, read: ReadFile): unknown {
  if (Array.isArray(field)) return field.map((one) => fieldSent(one, request, read));
  if (typeof field === "string" || "text" in field) return field;
  return { filename: posix.basename(field.file), ...field, file: fileSent(field.file, request, read) };
}

export const REQUEST_KEYS: Keys<Omit<RequestSpec, "at" | "method" | "path">, RequestSpec> = {
  headers: key({
    schema: headers.optional().describe("Headers to send."),
    read: readTexts,
    policy: identifying((sent) => (Object.keys(sent).length > 0 ? lowerCaseKeys(sent) : undefined)),
  }),
  json: key({ schema: json.optional().describe("A JSON body."), policy: identifying() }),
  body: key({
    schema: scalar.optional().describe("A body that is sent exactly as written."),
    read: readScalar,
    policy: identifying(),
  }),
  form: key({
    schema: z.record(z.string(), oneOrMore(scalar)).optional().describe("A URL-encoded form."),
    read: (form, place) => mapValues(form, (values, name) => readTextList(values, within(place, name))),
    policy: identifying(),
  }),
  multipart: key({
    schema: z
      .record(z.string(), z.union([part, z.array(part)], `${PART}, or a list of those`))
      .optional()
      .describe("A multipart form. A field is text, `{ text, type }`, `{ file, type, filename }`, or a list of those."),
    read: (form, place) =>
      mapValues(form, (field, name) =>
        Array.isArray(field)
          ? field.map((one, index) => readPart(one, within(place, name, index)))
          : readPart(field, within(place, name)),
      ),
    policy: identifying((form, request, read) => mapValues(form, (field) => fieldSent(field, request, read))),
  }),
  file: key({
    schema: words.optional().describe("A file to send as the body, relative to this file."),
    policy: identifying((name, request, read) => fileSent(name, request, read)),
  }),
  sign: SIGN_KEY,
  follow: key({
    schema: flag.optional().describe("Follow redirects within the service. By default the redirect is the answer."),
    policy: identifying((follows) => follows || undefined),
  }),
  events: key({
    schema: wholeNumber(1, 100_000).optional().describe("Stop reading an event stream after this many events."),
    policy: identifying(),
  }),
  timeout: key({
    schema: duration.optional().describe("Replaces `service.requestTimeout` for this request."),
    policy: {
      compare: (was, now, { name, context: { requestTimeout } }) =>
        compareAllowance(name, was ?? requestTimeout, now ?? requestTimeout),
    },
  }),
};

export function readRequest(raw: RawMapping, place: Place): RequestSpec {
  const [body, second] = BODY_KEYS.filter((name) => raw[name] !== undefined);
  if (second) {
    throw errorAt(within(place, second), `A request has one body, and this one has both "${body}" and "${second}".`);
  }
  for (const name of ["request", ...Object.keys(REQUEST_KEYS)]) {
    if (raw[name] !== undefined) checkTemplates(within(place, name));
  }
  return { at: spanOf(place), ...splitRequestLine(String(raw.request)), ...readKeys(REQUEST_KEYS, raw, place) };
}

/** What a request sends, apart from how its file spells that. */
export function sentBy(request: RequestSpec, read: ReadFile): Record<string, unknown> {
  return { request: describeRequest(request), ...identityOf(REQUEST_KEYS, request, read) };
}

export function compareRequest(base: RequestSpec, branch: RequestSpec, context: GuardContext): Change[] {
  const [was, now] = [sentBy(base, context.read), sentBy(branch, context.read)];
  const sent = Object.keys({ ...was, ...now })
    .filter((key) => !isSame(was[key], now[key]))
    .map((key): Change => {
      const name = key === "request" ? "the request" : `the request's ${key}`;
      return was[key] === undefined
        ? { what: `the request now has ${key}`, now: now[key] }
        : lost(name, was[key], now[key]);
    });
  return [...sent, ...compareKeys(REQUEST_KEYS, { base, branch, context })];
}
