/** From the options of one curl command to the requests that it sends. */
import { basename } from "node:path";
import { toUSVString } from "node:util";
import { UsageError } from "../../../core/errors.js";
import { type HeaderList, headerValues } from "../../../util/http.js";
import type { Call } from "../../call.js";
import { type Payload, readPayload } from "../../payload.js";
import { type Address, expandGlobs, looksLikeAddress, readAddress, withoutDotSegments } from "./address.js";
import { dataOf, queryOf, type ReadNamed } from "./data.js";
import { has, lastOf, type Options } from "./flags.js";
import { partsOf } from "./form.js";
import { headersOf } from "./headers.js";

export interface Reading {
  read: ReadNamed;
  /**
   * Takes a sentence on what the drill will not send as curl does. These get none: the default `user-agent`, the
   * headers that frame a request or choose its protocol, the encodings that it offers, a multipart boundary, white
   * space in JSON and between cookies, and the choice of escapes. A drill also keeps the cookies that it is sent, as
   * curl does only with a jar.
   */
  remark(text: string): void;
}

export interface Addressed {
  origin: string;
  call: Call;
}

export async function curlCalls(options: Options, reading: Reading): Promise<Addressed[]> {
  const patterns = headerValues(options, "url");
  if (patterns.length !== 1 && !(patterns.length > 0 && patterns.every(looksLikeAddress))) {
    throw new UsageError(`The curl command has ${patterns.length} addresses, and should have one.`, {
      next: "Check its quotes: a value with spaces needs them.",
    });
  }
  const uploads = headerValues(options, "upload-file");
  const calls: Addressed[] = [];
  for (const [index, pattern] of patterns.entries()) {
    for (const text of has(options, "globoff") ? [pattern] : expandGlobs(pattern)) {
      const address = readAddress(text, reading.remark);
      const socket = lastOf(options, "unix-socket");
      const origin = socket ? `unix:${socket}` : `${address.scheme}://${address.host}`;
      calls.push({ origin, call: await callTo(address, uploads[index], options, reading) });
    }
  }
  return calls;
}

/** A browser's export lists every header that it sent, where a person writes only those that they mean. */
function isFromBrowser(headers: HeaderList): boolean {
  const isMozilla = headerValues(headers, "user-agent")[0]?.startsWith("Mozilla/");
  const hasLanguage = headerValues(headers, "accept-language").length > 0;
  return (isMozilla && hasLanguage) || headers.some(([name]) => /^sec-(fetch|ch)-/.test(name));
}

function targetOf({ target }: Address, upload: string | undefined, query: string[], options: Options): string {
  const plain = has(options, "path-as-is") ? target : withoutDotSegments(target);
  const filename = upload && upload !== "-" ? encodeURIComponent(basename(upload)) : "";
  const named = plain.replace(/^[^?]*\/(?=\?|$)/, (folder) => folder + filename);
  const joiner = named.includes("?") ? (/[?&]$/.test(named) ? "" : "&") : "?";
  const whole = lastOf(options, "request-target") ?? (query.length > 0 ? named + joiner + query.join("&") : named);
  if (!whole.startsWith("/")) throw new UsageError("The request's target must start with a slash in a drill.");
  // Half of a surrogate pair cannot be encoded.
  return whole.replace(/[^!-~]+/g, (text) => encodeURIComponent(toUSVString(text)));
}

async function callTo(address: Address, upload: string | undefined, options: Options, reading: Reading): Promise<Call> {
  const { read, remark } = reading;
  const data = dataOf(options, read);
  const [posted, inQuery] = has(options, "get") ? [undefined, data?.toString()] : [data, undefined];
  const fields = partsOf(options, read);
  if ([posted, fields[0], upload].filter(Boolean).length > 1) {
    throw new UsageError("The curl command has more than one of --data, --form and --upload-file, which curl refuses.");
  }
  const { sent, removed } = headersOf(options, read, address, posted && "application/x-www-form-urlencoded");
  const [type] = headerValues(sent, "content-type");
  const bytes = upload ? read(upload) : posted;
  const payload: Payload | undefined =
    fields.length > 0 ? { kind: "multipart", fields } : bytes && (await readPayload(type ?? "", bytes));

  const added = [
    ...removed.filter((name) => name === "accept" || name === "user-agent"),
    ...(bytes?.length && type === undefined ? ["content-type"] : []),
  ];
  if (added.length > 0) remark(`curl sends no ${added.join(" or ")} header here, but a drill always does.`);
  const isForm = type === undefined || type.startsWith("multipart/form-data");
  if (fields.length > 0 && !isForm) remark(`The form is sent as multipart/form-data, and not as ${type}.`);

  const implied = has(options, "head") ? "HEAD" : upload ? "PUT" : posted || fields.length > 0 ? "POST" : "GET";
  const isExported = isFromBrowser(sent);
  const ownHost: HeaderList = isExported ? [["host", address.host]] : [];
  return {
    method: lastOf(options, "request")?.toUpperCase() ?? implied,
    // With --get, curl sends the data in place of any --url-query.
    path: targetOf(address, upload, inQuery ? [inQuery] : queryOf(options, read), options),
    headers: [...sent.filter(([name]) => name !== "content-type" || fields.length === 0), ...ownHost],
    payload,
    follow: has(options, "location", "location-trusted"),
    isHandWritten: !isExported,
  };
}
