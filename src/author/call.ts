import { type HeaderList, type Response, withoutQuery } from "../util/http.js";
import { type Json, stringifyJson } from "../util/json.js";
import type { Payload } from "./payload.js";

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

/** `GET /orders`, without the query, which may hold a credential. */
export function describeCall({ method, path }: Pick<Call, "method" | "path">): string {
  return `${method} ${withoutQuery(path)}`;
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
