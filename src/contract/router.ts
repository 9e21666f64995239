import { unescape as percentDecode } from "node:querystring";
import { escapeRegExp } from "../core/redactor.js";
import type { Operation } from "./operation.js";

export interface Route {
  operation: Operation;
  /** The path's parameters, still encoded. */
  values: Map<string, string>;
  /** False when the request left out the path of the document's servers. */
  prefixed: boolean;
  /** Another path ranks higher, but only by the order of their variables: `/zones/{id}` above `/{kind}/count`. */
  isRunnerUp?: boolean;
}

const VARIABLE = /\{([^}]*)\}/g;

function segmentsOf(path: string): string[] {
  return path.replace(/\/$/, "").split("/");
}

/** Where one variable follows another, its style's mark parts them: `{id}{filter}` in `7;filter=a` or `7.json`. */
function patternsOf(segment: string): RegExp[] {
  const pieces = segment.split(VARIABLE);
  const withMark = (mark?: (name: string) => string): RegExp => {
    const parts = pieces.map((piece, index) => {
      if (index % 2 === 0) return escapeRegExp(piece);
      const more = index < pieces.length - 2 && pieces[index + 1] === "" ? "?" : "";
      if (!mark) return "(.+)";
      return index > 1 && pieces[index - 1] === "" ? `(${mark(piece)}.*${more})` : `(.+${more})`;
    });
    return new RegExp(`^${parts.join("")}$`, "s");
  };
  const marks = segment.includes("}{") ? [(name: string) => `;${escapeRegExp(name)}\\b`, () => "[;.]"] : [];
  return [...marks.map(withMark), withMark()];
}

/** A part of a path's template, between two slashes. */
interface Segment {
  text: string;
  /** Of its variables, in order. */
  names: string[];
  /** None for a segment that is plain text. */
  patterns: RegExp[];
}

function readSegment(encoded: string): Segment {
  const text = percentDecode(encoded);
  const names = Array.from(text.matchAll(VARIABLE), ([, name = ""]) => name);
  return { text, names, patterns: text.includes("{") ? patternsOf(text) : [] };
}

function matchSegments(template: Segment[], raw: string[], decoded: string[]): Map<string, string> | undefined {
  if (template.length !== raw.length) return undefined;
  if (template.some(({ text, patterns }, index) => patterns.length === 0 && text !== decoded[index])) return undefined;
  const values = new Map<string, string>();
  for (const [index, { names, patterns }] of template.entries()) {
    if (patterns.length === 0) continue;
    // The text around the variables may have been sent encoded.
    const texts = [raw[index] ?? "", (decoded[index] ?? "").replaceAll("%", "%25")];
    const match = texts.flatMap((text) => patterns.map((pattern) => pattern.exec(text))).find(Boolean);
    if (!match) return undefined;
    for (const [position, name] of names.entries()) values.set(name, match[position + 1] ?? "");
  }
  return values;
}

/** The path of a template, and the pairs of its query that hold no variable. Its fragment is never sent. */
export function splitTemplate(template: string): { path: string; query: string[] } {
  const [, path = "", query = ""] = /^((?:\{[^}]*\}|[^?#])*)(?:\?([^#]*))?/.exec(template) ?? [];
  return { path, query: query.split("&").filter((pair) => pair && !pair.includes("{")) };
}

/** Sorts `/orders/new` before `/orders/{id}.csv`, and that before `/orders/{id}`. */
function vagueness(template: Segment[]): string {
  return template.map(({ text }) => (/^\{[^}]*\}$/.test(text) ? 2 : Number(text.includes("{")))).join("");
}

/** Finds the operation that a request is for. */
export class Router {
  readonly #entries: { operation: Operation; template: Segment[]; query: string[][]; prefixed: boolean }[];

  constructor(operations: Operation[]) {
    this.#entries = operations.flatMap((operation) => {
      const { prefixes } = operation;
      const { path, query } = splitTemplate(operation.template);
      // A gateway may strip the prefix. A template that starts with a variable would then match foreign paths.
      const bare = prefixes.includes("") || path.startsWith("/{") ? [] : [""];
      return [...prefixes, ...bare].map((prefix) => ({
        operation,
        template: segmentsOf(prefix + path).map(readSegment),
        query: query.flatMap((pair) => [...new URLSearchParams(pair)]),
        prefixed: prefixes.includes(prefix),
      }));
    });
  }

  /** The operations that fit the address best. If there are several, those with no fragment come first. */
  find(method: string, target: string): Route[] {
    const [path = "", search] = target.replace(/#.*/s, "").split(/\?(.*)/s);
    const raw = segmentsOf(path);
    const decoded = raw.map((part) => percentDecode(part));
    const sent = new URLSearchParams(search);
    const isSent = ([name = "", value]: string[]): boolean => sent.getAll(name).some((one) => !value || one === value);
    const matches = this.#entries.flatMap(({ operation, template, query, prefixed }) => {
      const values = operation.method === method && query.every(isSent) && matchSegments(template, raw, decoded);
      if (!values) return [];
      // The longer its fixed text, the more a template says: `{id}:cancel.json` against `{id}.json`.
      const written = template.map(({ text }) => text).join("");
      const fixed = written.replace(VARIABLE, "").length + query.length;
      return { route: { operation, values, prefixed }, rank: `${prefixed ? 0 : 1}${vagueness(template)}`, fixed };
    });
    const [best] = matches.sort((a, b) => a.rank.localeCompare(b.rank) || b.fixed - a.fixed);
    // Servers answer HEAD wherever they answer GET, and documents seldom say so.
    if (!best) return method === "HEAD" ? this.find("GET", target) : [];
    const hasFragment = ({ operation }: Route): number => Number(operation.template.includes("#"));
    const tied = matches.filter(({ rank, fixed }) => rank === best.rank && fixed === best.fixed);
    const rivals = matches.filter(({ rank }) => [...rank].some((digit, index) => digit < best.rank.charAt(index)));
    return [
      ...tied.map(({ route }) => route).sort((a, b) => hasFragment(a) - hasFragment(b)),
      ...rivals.flatMap(({ route }) => (route.prefixed === best.route.prefixed ? { ...route, isRunnerUp: true } : [])),
    ];
  }
}
