import { brotliDecompressSync, gunzipSync, inflateRawSync, inflateSync } from "node:zlib";
import { codeOf, messageOf } from "../../../core/errors.js";
import { describeBytes, LIMITS } from "../../../core/limits.js";
import { type CheckedJson, parseJson } from "../../../core/parse-json.js";
import { decode } from "../../../encoding/decode.js";
import { type Body, type HeaderList, headerValues } from "../../../util/http.js";
import type { Json } from "../../../util/json.js";

export const TOO_LARGE = `larger than the limit of ${describeBytes(LIMITS.responseBytes)}`;

const DECOMPRESSORS = new Map<string, (bytes: Buffer, bound: { maxOutputLength: number }) => Buffer>([
  ["identity", (bytes) => bytes],
  ["gzip", gunzipSync],
  ["x-gzip", gunzipSync],
  ["br", brotliDecompressSync],
  // Some servers leave out the zlib header, whose low four bits are always 8.
  ["deflate", (bytes, bound) => (((bytes[0] ?? 0) & 0x0f) === 8 ? inflateSync : inflateRawSync)(bytes, bound)],
]);

const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(octet-stream|pdf|g?zip|wasm|(x-)?protobuf))/;

function decodeText(bytes: Buffer, contentType: string): string | undefined {
  if (BINARY_TYPE.test(contentType)) return undefined;
  const charset = /charset="?([\w-]+)/.exec(contentType)?.[1] ?? "utf-8";
  // Node versions disagree on what the decoder makes of these labels.
  if (/^(iso-8859-1|latin-?1)$/.test(charset)) return bytes.toString("latin1");
  try {
    return decode(bytes, charset, { ignoreBOM: charset === "utf-8" });
  } catch {
    return undefined;
  }
}

const withoutBom = (text: string): string => text.replace(/^\uFEFF/, "");

/** A body that has been checked, without the text and the JSON that can be had from its bytes again. */
export interface Outline extends Pick<Body, "bytes" | "defect"> {
  /** Unset if the bytes are still in a content coding. */
  contentType?: string;
  /** Set for JSON: what its numbers take. */
  numbers?: "doubles" | "digits";
}

type Reading = Body & Outline;

type ReadJson = (text: string) => CheckedJson;

function read(bytes: Buffer, contentType: string, readJson: ReadJson): Reading {
  const text = decodeText(bytes, contentType);
  const claimsJson = /[/+]json\s*(;|$)/.test(contentType);
  const parsed = text !== undefined && (claimsJson || /^\s*[[{]/.test(text)) ? readJson(withoutBom(text)) : undefined;
  const plain = { bytes, text, contentType };
  if (!parsed) return { ...plain, ...(claimsJson && { defect: "not the JSON that its content type says" }) };
  if ("tooDeep" in parsed) return { ...plain, defect: `JSON nested deeper than the limit of ${LIMITS.nesting} levels` };
  const { json, exact, duplicateKey } = parsed;
  const defect = duplicateKey === undefined ? undefined : `JSON with the duplicate key "${duplicateKey}"`;
  return { ...plain, json, numbers: exact ? "digits" : "doubles", defect };
}

/** Undoes the content coding and the charset, and reads JSON. Bytes in an unknown coding stay bytes. */
export function decodeBody(
  raw: Buffer,
  headers: HeaderList,
  maxBytes: number = LIMITS.responseBytes,
  readJson: ReadJson = parseJson,
): Reading {
  if (raw.length === 0) return { bytes: raw, text: "" };
  let bytes = raw;
  const codings = headerValues(headers, "content-encoding").flatMap((value) => value.toLowerCase().split(/\s*,\s*/));
  for (const coding of codings.filter(Boolean).reverse()) {
    const decompress = DECOMPRESSORS.get(coding);
    if (!decompress) return { bytes };
    try {
      bytes = decompress(bytes, { maxOutputLength: maxBytes });
    } catch (error) {
      const tooLarge = codeOf(error) === "ERR_BUFFER_TOO_LARGE";
      return { bytes, defect: tooLarge ? TOO_LARGE : `a corrupt ${coding} stream (${messageOf(error)})` };
    }
  }
  return read(bytes, headerValues(headers, "content-type")[0]?.toLowerCase() ?? "", readJson);
}

/** The text of a body that has been checked. */
export function textOf({ bytes, contentType }: Outline): string | undefined {
  return contentType === undefined ? undefined : decodeText(bytes, contentType);
}

/** The JSON of a body that has been checked, which is much quicker than checking it. */
export function jsonOf({ numbers }: Outline, text: () => string | undefined): Json | undefined {
  if (!numbers) return undefined;
  const source = withoutBom(text() ?? "");
  if (numbers === "doubles") return JSON.parse(source);
  const parsed = parseJson(source);
  return parsed && "json" in parsed ? parsed.json : undefined;
}
