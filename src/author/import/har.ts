import { unescape as percentDecode } from "node:querystring";
import * as z from "zod";
import { UsageError } from "../../core/errors.js";
import { jsonIn } from "../../core/parse-json.js";
import { type HeaderList, headerValues } from "../../util/http.js";
import { describePath } from "../../util/json.js";
import { plural } from "../../util/text.js";
import { asHeaderBytes, type Call, describeCall } from "../call.js";
import { isIncidental } from "../draft/select.js";
import { type Part, type Payload, readPayload } from "../payload.js";
import { chooseOrigin, noteIncidental } from "./origin.js";

const headerName = z.string().regex(/^:?[\w!#$%&'*+.^`|~-]+$/, "not the name of a header");
const headers = z.array(z.object({ name: headerName, value: z.string() })).default([]);
/** Most exports repeat in these what the address and the headers hold, so one that is malformed loses nothing. */
const pairs = z.array(z.object({ name: z.string(), value: z.string() })).catch([]);
const content = z.object({
  mimeType: z.string().nullish(),
  text: z.string().nullish(),
  encoding: z.string().nullish(),
});
const param = z.object({
  name: z.string(),
  value: z.string().nullish(),
  fileName: z.string().nullish(),
  contentType: z.string().nullish(),
});

const entry = z.object({
  startedDateTime: z.string().default(""),
  request: z.object({
    method: z.string().regex(/^[A-Za-z-]+$/, "not a method"),
    url: z.string().refine(URL.canParse, "not a URL"),
    headers,
    cookies: pairs,
    queryString: pairs,
    bodySize: z.number().catch(0),
    postData: content.extend({ params: z.array(param).nullish() }).nullish(),
  }),
  response: z.object({ status: z.number(), headers, content: content.nullish() }).nullish(),
});

const har = z.object({ log: z.object({ entries: z.array(entry) }) });

type Entry = z.infer<typeof entry>;

function toHeaders(list: Entry["request"]["headers"]): HeaderList {
  // Firefox joins repeated headers, such as Set-Cookie, with line breaks.
  const lines = list.flatMap(({ name, value }) => value.split(/\r?\n/).map((line) => ({ name, line })));
  return lines.map(({ name, line }) => [name.toLowerCase(), /[^ -\xff\t]/.test(line) ? asHeaderBytes(line) : line]);
}

function bytesOf(body?: z.infer<typeof content> | null): Buffer {
  return Buffer.from(body?.text ?? "", body?.encoding === "base64" ? "base64" : "utf8");
}

function headOf({ request }: Entry): Pick<Call, "method" | "path" | "headers"> {
  const { pathname, search, searchParams, host, username, password } = new URL(request.url);
  // Some exports leave the names in `queryString` encoded.
  const isInAddress = (name: string): boolean =>
    name === "" || search.includes(name) || [...searchParams.keys()].some((one) => one.includes(name));
  const apart = request.queryString.filter(({ name }) => !isInAddress(name));
  const added = new URLSearchParams(apart.map(({ name, value }): [string, string] => [name, value])).toString();
  const written = toHeaders(request.headers);
  const implied: HeaderList = [
    ["cookie", request.cookies.map(({ name, value }) => `${name}=${value}`).join("; ")],
    ["authorization", username && `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}`],
  ];
  return {
    method: request.method.toUpperCase(),
    path: pathname + search + (added && `${search ? "&" : "?"}${added}`),
    headers: [
      ["host", host],
      ...written,
      ...implied.filter(([name, value]) => value && headerValues(written, name).length === 0),
    ],
  };
}

/** The calls that a HAR file holds for one origin: the one asked for, or else the one that got the most. */
export async function harCalls(
  file: string,
  json: unknown,
  asked?: string,
): Promise<{ calls: Call[]; notes: string[] }> {
  const parsed = har.safeParse(json);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const path = describePath((issue?.path ?? []).filter((key) => typeof key !== "symbol"));
    throw new UsageError(`The HAR file is not valid at ${path}: ${issue?.message}.`, { at: { file } });
  }
  const inOrder = parsed.data.log.entries.toSorted(
    (a, b) => Date.parse(a.startedDateTime) - Date.parse(b.startedDateTime),
  );
  const wanted = inOrder
    .map((one) => ({ ...one, origin: new URL(one.request.url).origin }))
    .filter((one) => /^http/i.test(one.request.url) && !isIncidental(headOf(one)));
  // A status under 200 is a request that the browser gave up or blocked, or a WebSocket.
  const answered = wanted.filter(({ response }) => (response?.status ?? 200) >= 200);
  const chosen = chooseOrigin(answered, asked, { file });
  const calls = await Promise.all(chosen.requests.map(toCall));
  const unanswered = wanted.length - answered.length;
  const notes = [
    ...noteIncidental(inOrder.length - wanted.length),
    ...(unanswered > 0 ? [`Left out ${plural(unanswered, "request")} that got no answer.`] : []),
    ...chosen.notes,
    ...calls.flatMap((call, index) => noteLostBody(call, chosen.requests[index]?.request)),
  ];
  return { calls, notes };
}

/** Browsers leave a large or binary body out of the file, or write it as text, which it does not survive. */
function noteLostBody({ method, path, headers, payload }: Call, request?: Entry["request"]): string[] {
  const name = describeCall({ method, path });
  if (request?.postData?.text?.includes("\uFFFD")) {
    return [`The HAR file lost the bytes that are not text from the body of ${name}. Mend the step or its upload.`];
  }
  const hadBody = Number(headerValues(headers, "content-length")[0] ?? request?.bodySize) > 0;
  return hadBody && !payload ? [`The HAR file lacks the body of ${name}. Add it to the step.`] : [];
}

async function toCall(one: Entry): Promise<Call> {
  const head = headOf(one);
  const { postData } = one.request;
  const type = headerValues(head.headers, "content-type")[0] ?? postData?.mimeType ?? "";
  if (type && headerValues(head.headers, "content-type").length === 0) head.headers.push(["content-type", type]);
  const payload = (await readPayload(type, bytesOf(postData))) ?? fromParams(type, postData?.params ?? []);
  // A 304 came of the browser's cache, which a drill does not have.
  if (!one.response || one.response.status === 304) return { ...head, payload };

  const bytes = bytesOf(one.response.content);
  const text = bytes.toString();
  const body = { bytes, text, json: jsonIn(text) };
  return {
    ...head,
    payload,
    response: { status: one.response.status, headers: toHeaders(one.response.headers), body },
  };
}

function fromParams(type: string, params: z.infer<typeof param>[]): Payload | undefined {
  if (params.length === 0) return undefined;
  if (!type.startsWith("multipart/")) {
    return { kind: "form", fields: params.map(({ name, value }) => [percentDecode(name), percentDecode(value ?? "")]) };
  }
  return { kind: "multipart", fields: params.map((one) => [one.name, partOf(one)]) };
}

function partOf({ value, fileName, contentType }: z.infer<typeof param>): Part {
  const [text, type] = [value ?? "", contentType || undefined];
  if (fileName) return { filename: fileName, type, bytes: Buffer.from(text) };
  return type ? { text, type } : text;
}
