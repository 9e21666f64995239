import type { Json } from "../../../util/json.js";
import { decodePart } from "../../network/address.js";

/** Its texts may still hold `${{ … }}`. */
export interface StubAnswer {
  status: number;
  headers?: Record<string, string>;
  json?: Json;
  body?: string;
}

/** As an answer, it is the first. */
export interface StubRoute extends StubAnswer {
  method: string;
  path: string;
  /** The answers to the second call and those after it. */
  later?: StubAnswer[];
}

/** The answer to the call that `earlier` others came before. The last answer is repeated. */
export function answerAfter(route: StubRoute, earlier: number): StubAnswer {
  const { later = [] } = route;
  return later[Math.min(earlier, later.length) - 1] ?? route;
}

export interface RequestTarget {
  /** Decoded. The first is the empty one before the leading slash. */
  segments: string[];
  query: URLSearchParams;
}

export function readTarget(target: string): RequestTarget {
  const [path = "", ...query] = target.split("?");
  return { segments: path.split("/").map(decodePart), query: new URLSearchParams(query.join("?")) };
}

/** A `*` stands for one segment. */
export function matchesPath(route: StubRoute, method: string, sent: RequestTarget): boolean {
  const { segments } = readTarget(route.path);
  return (
    (route.method === method || (route.method === "GET" && method === "HEAD")) &&
    segments.length === sent.segments.length &&
    segments.every((segment, index) => segment === "*" || segment === sent.segments[index])
  );
}

/** A request may have more parameters than its route. */
export function matches(route: StubRoute, method: string, sent: RequestTarget): boolean {
  const { query } = readTarget(route.path);
  return (
    matchesPath(route, method, sent) && [...query].every(([name, value]) => sent.query.getAll(name).includes(value))
  );
}
