import { joinPath, type RouteReader, segmentsOf } from "./route.js";

/** Next's two routers, SvelteKit, and Nuxt's two folders. The first group is the path. */
const LAYOUTS = [
  /(?:^|\/)app\/(.*)\/route\.[jt]s$/,
  /(?:^|\/)pages\/(api\/.*?)(?:\/index)?\.[jt]s$/,
  /(?:^|\/)routes\/(.*)\/\+server\.[jt]s$/,
  /^server\/(api\/.*?)(?:\/index)?(?:\.(?<method>get|post|put|patch|delete))?\.[jt]s$/,
  /^server\/routes\/(.*?)(?:\/index)?(?:\.(?<method>get|post|put|patch|delete))?\.[jt]s$/,
];

const EXPORTED_METHOD = /export\s+(?:async\s+function|function|const)\s+(GET|POST|PUT|PATCH|DELETE)\b/g;

/** Frameworks in which a file's place is its route. */
export const fileSystemRoutes: RouteReader = (sources) =>
  sources.flatMap(({ file, text }) => {
    const match = LAYOUTS.map((layout) => layout.exec(file)).find(Boolean);
    if (!match?.[1] || (file.startsWith("server/") && !/[eE]ventHandler\b/.test(text))) return [];
    const path = joinPath(...segmentsOf(match[1]).filter((segment) => !segment.startsWith("(")));
    const exported = [...text.matchAll(EXPORTED_METHOD)].flatMap(([, method]) => method ?? []);
    const methods = exported.length > 0 ? exported : [match.groups?.method?.toUpperCase() ?? "ANY"];
    return methods.map((method) => ({ method, path, file }));
  });
