/** Finds routes by reading source text. Nothing is run, so every result is a guess. */
import { controllerRoutes } from "./controllers.js";
import { djangoRoutes } from "./django.js";
import { fileSystemRoutes } from "./file-system.js";
import { libraryRoutes } from "./library.js";
import { isParameter, type Route, type RouteReader, segmentsOf } from "./route.js";
import { routerRoutes } from "./routers.js";
import { readSources, type Source } from "./sources.js";

const READERS: RouteReader[] = [libraryRoutes, controllerRoutes, djangoRoutes, fileSystemRoutes, routerRoutes];

export function listRoutes(sources: Source[]): Route[] {
  return READERS.flatMap((read) => read(sources));
}

/** 0 for no fit. A route may match only the end of a path, as when the place where it is mounted was not found. */
function fit(route: Route, wanted: string[]): number {
  const declared = segmentsOf(route.path);
  const skipped = wanted.length - declared.length;
  if (skipped < 0 || declared.some((part, i) => !isParameter(part) && part !== wanted[skipped + i])) return 0;
  const literals = declared.filter((part) => !isParameter(part)).length;
  if (literals === 0) return wanted.length === 0 ? 1 : 0;
  return literals * 2 + (skipped === 0 ? 1 : 0);
}

/** The source file, as a path from `root`, that most plausibly declares the route of `path`. */
export function findRouteFile(root: string, path: string): string | undefined {
  const sources = readSources(root);
  const wanted = segmentsOf(path.replace(/[?#].*/s, ""));
  const [best] = listRoutes(sources)
    .map((route) => ({ file: route.file, score: fit(route, wanted) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  if (best || wanted.length === 0) return best?.file;
  const quoted = ['"', "'", "`"].flatMap((quote) =>
    ["", "/"].map((slash) => `${quote}/${wanted.join("/")}${slash}${quote}`),
  );
  return sources.find(({ text }) => quoted.some((literal) => text.includes(literal)))?.file;
}
