/** Annotated classes, as in Nest and Spring. */
import { pathIn } from "./constants.js";
import { joinPath, type Route, type RouteReader } from "./route.js";
import type { Source } from "./sources.js";

const ANNOTATION = /@(Controller|RequestMapping|Get|Post|Put|Patch|Delete|All)(?:Mapping)?\b(?:\(([^)]*))?/g;
const PATH_ARGUMENT = /(?:^\s*[[{]?|\b(?:path|value)\s*[:=]\s*[[{]?)\s*["'`]([^"'`]*)/;
const GLOBAL_PREFIX = /\.setGlobalPrefix\(\s*([^,)]*)([^;]*)/;

function routesOf({ file, text }: Source): Route[] {
  const routes: Route[] = [];
  let prefix: string | undefined;
  for (const [, name = "", parameters = ""] of text.matchAll(ANNOTATION)) {
    const path = PATH_ARGUMENT.exec(parameters)?.[1];
    if (name === "Controller" || name === "RequestMapping") prefix = path;
    else routes.push({ method: name === "All" ? "ANY" : name.toUpperCase(), path: joinPath(prefix, path), file });
  }
  return routes;
}

export const controllerRoutes: RouteReader = (sources) => {
  const [, written = '""', options = ""] = sources.map(({ text }) => GLOBAL_PREFIX.exec(text)).find(Boolean) ?? [];
  const prefix = pathIn(sources, written);
  const mayLackPrefix =
    prefix === undefined || sources.some(({ text }) => /enableVersioning|RouterModule\./.test(text));
  const excluded = [...options.matchAll(/["'`]([^"'`]+)["'`]/g)].map(([, path]) => joinPath(path));
  return sources
    .flatMap(routesOf)
    .map((route) =>
      excluded.includes(route.path) ? route : { ...route, path: joinPath(prefix, route.path), mayLackPrefix },
    );
};
