import type { Source } from "./sources.js";

export interface Route {
  /** In capitals; `ANY` where the declaration does not say. */
  method: string;
  /** From the server's root, with parameters as the framework spells them. */
  path: string;
  file: string;
  /** Set where its router could not be followed to the server's root. */
  mayLackPrefix?: boolean;
}

export type RouteReader = (sources: Source[]) => Route[];

export function segmentsOf(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** `:id`, `{id}`, `<int:id>`, `[id]`, `*` and patterns. */
export function isParameter(segment: string): boolean {
  return /[^\w.~%-]/.test(segment);
}

/** One path from its parts, with a leading slash and no trailing one. */
export function joinPath(...parts: (string | undefined)[]): string {
  return `/${parts.flatMap((part = "") => segmentsOf(part)).join("/")}`;
}
