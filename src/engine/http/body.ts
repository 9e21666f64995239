import { brotliDecompressSync, gunzipSync, inflateRawSync, inflateSync } from "node:zlib";
import { codeOf, messageOf } from "../../model/errors.js";
import { type Body, type HeaderList, headerValues } from "../../model/exchange.js";
import { describeBytes, LIMITS } from "../../model/limits.js";
import { parseJson } from "../../model/parse-json.js";

export const TOO_LARGE = `larger than the limit of ${describeBytes(LIMITS.responseBytes)}`;

const BOUNDED = { maxOutputLength: LIMITS.responseBytes };

const DECOMPRESSORS = new Map<string, (bytes: Buffer) => Buffer>([
  ["identity", (bytes) => bytes],
  ["gzip", (bytes) => gunzipSync(bytes, BOUNDED)],
  ["x-gzip", (bytes) => gunzipSync(bytes, BOUNDED)],
  ["br", (bytes) => brotliDecompressSync(bytes, BOUNDED)],
  // Some servers leave out the zlib header, whose low four bits are always 8.
  ["deflate", (bytes) => (((bytes[0] ?? 0) & 0x0f) === 8 ? inflateSync : inflateRawSync)(bytes, BOUNDED)],
]);

const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(octet-stream|pdf|g?zip|wasm|(x-)?protobuf))/;

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function decodeText(bytes: Buffer, contentType: string): string | undefined {
  if (BINARY_TYPE.test(contentType)) return undefined;
  const charset = /charset="?([\w-]+)/.exec(contentType)?.[1] ?? "utf-8";
  // Node versions disagree on what the decoder makes of these labels.
  if (/^(iso-8859-1|latin-?1)$/.test(charset)) return bytes.toString("latin1");
  try {
    return (charset === "utf-8" ? UTF8 : new TextDecoder(charset, { fatal: true })).decode(bytes);
  } catch {
    return undefined;
  }
}

/** Undoes the content coding and the charset, and reads JSON. Bytes in an unknown coding stay bytes. */
export function decodeBody(raw: Buffer, headers: HeaderList): Body {
  if (raw.length === 0) return { bytes: raw, text: "" };
  let bytes = raw;
  const codings = headerValues(headers, "content-encoding").flatMap((value) => value.toLowerCase().split(/\s*,\s*/));
  for (const coding of codings.filter(Boolean).reverse()) {
    const decompress = DECOMPRESSORS.get(coding);
    if (!decompress) return { bytes };
    try {
      bytes = decompress(bytes);
    } catch (error) {
      const tooLarge = codeOf(error) === "ERR_BUFFER_TOO_LARGE";
      return { bytes, defect: tooLarge ? TOO_LARGE : `a corrupt ${coding} stream (${messageOf(error)})` };
    }
  }

  const contentType = headerValues(headers, "content-type")[0]?.toLowerCase() ?? "";
  const text = decodeText(bytes, contentType);
  const claimsJson = /[/+]json\s*(;|$)/.test(contentType);
  const parsed =
    text !== undefined && (claimsJson || /^\s*[[{]/.test(text)) ? parseJson(text.replace(/^\uFEFF/, "")) : undefined;
  if (!parsed) return { bytes, text, ...(claimsJson && { defect: "not the JSON that its content type says" }) };
  if ("tooDeep" in parsed)
    return { bytes, text, defect: `JSON nested deeper than the limit of ${LIMITS.nesting} levels` };
  const repeated =
    parsed.duplicateKey === undefined ? undefined : `JSON with the duplicate key "${parsed.duplicateKey}"`;
  return { bytes, text, json: parsed.json, defect: repeated };
}
