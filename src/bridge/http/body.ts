import type { IncomingMessage } from "node:http";
import { decode } from "../../encoding/decode.js";
import { Problem } from "../problem.js";
import type { Exchange } from "./route.js";

/** Reads a JSON object of strings. Every fault in it is reported at once, each with a JSON pointer. */
export async function readFields<Required extends string, Optional extends string = never>(
  { request, signal }: Exchange,
  required: Required[],
  optional: Optional[] = [],
  limitMiB = 2,
): Promise<Record<Required, string> & Partial<Record<Optional, string>>> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
    throw invalid("The body must be JSON, sent with `Content-Type: application/json`.");
  }
  const body = parseObject(await readBytes(request, signal, limitMiB));
  // Many languages send null for a field that has no value.
  const fields = Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
  const known: string[] = [...required, ...optional];
  const faultIn = (name: string): string | undefined => {
    const value = fields[name];
    const needed = known.indexOf(name) < required.length;
    if (!known.includes(name)) return `is not a field; use ${known.join(" or ")}`;
    if (value === undefined) return needed ? "is required" : undefined;
    if (typeof value !== "string") return "must be a string";
    return needed && value.trim() === "" ? "must not be empty" : undefined;
  };
  const errors = [...new Set([...known, ...Object.keys(fields)])].flatMap((name) => {
    const fault = faultIn(name);
    const pointer = `/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    return fault ? [{ pointer, detail: `"${name}" ${fault}.` }] : [];
  });
  if (errors.length > 0) throw new Problem("invalid_request", errors.map(({ detail }) => detail).join(" "), { errors });
  return fields as Record<Required, string> & Partial<Record<Optional, string>>;
}

function readBytes(request: IncomingMessage, signal: AbortSignal, limitMiB: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    // Past the limit the rest is read and dropped: closing on a client that is still sending would lose our answer.
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limitMiB * 2 ** 20) chunks.push(chunk);
      else reject(new Problem("request_too_large", `The body is over the limit of ${limitMiB} MiB.`));
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}

function parseObject(bytes: Buffer): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(decode(bytes, "utf-8"));
  } catch (error) {
    throw invalid(`The body is not JSON in UTF-8: ${(error as Error).message}.`);
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw invalid("The body must be an object.");
  return value as Record<string, unknown>;
}

export function invalid(detail: string, pointer = ""): Problem {
  return new Problem("invalid_request", detail, { errors: [{ pointer, detail }] });
}
