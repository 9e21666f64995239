/** Django's URL lists. A trailing slash is kept, because without it Django redirects. */
import type { Route, RouteReader } from "./route.js";
import type { Source } from "./sources.js";

const ENTRY =
  /\b(?:re_path|path|url)\(\s*r?["']\^?([^"']*?)\$?["']\s*,\s*(?:include\(\s*\(?\s*["']?([\w.]+)|([\w.]+))/g;
const VIEW_SET = /\.register\(\s*r?["']([^"']*)["']/g;

function moduleOf(sources: Source[], dotted: string): Source | undefined {
  return sources.find(({ file }) => `/${file}`.endsWith(`/${dotted.replaceAll(".", "/")}.py`));
}

function isRoot(sources: Source[], list: Source): boolean {
  const names = sources.flatMap(({ text }) => /ROOT_URLCONF\s*=\s*["']([\w.]+)/.exec(text)?.[1] ?? []);
  return names.length === 0 || names.some((name) => moduleOf(sources, name) === list);
}

function routesOf(sources: Source[], prefix: string, source: Source, parents: Source[]): Route[] {
  if (parents.includes(source)) return [];
  // A list of the same file, or a path that is computed, is not followed.
  const mayLackPrefix =
    /include\(\s*\(?\s*(\[|(?![\w.]*router\.urls)\w)/i.test(source.text) ||
    (parents.length === 0 && !isRoot(sources, source));
  const route = (path: string): Route => ({ method: "ANY", path: prefix + path, file: source.file, mayLackPrefix });
  const viewSets = (path: string): Route[] =>
    [...source.text.matchAll(VIEW_SET)].map(([, name]) => route(`${path}${name}/`));
  const entries = [...source.text.matchAll(ENTRY)].flatMap(([, path = "", included, view]) => {
    if (/router\.urls$/i.test(included ?? view ?? "")) return viewSets(path);
    const inner = included === undefined ? undefined : moduleOf(sources, included);
    return inner ? routesOf(sources, prefix + path, inner, [...parents, source]) : [route(path)];
  });
  return /urlpatterns\s*\+?=\s*\w*router\.urls/i.test(source.text) ? [...entries, ...viewSets("")] : entries;
}

export const djangoRoutes: RouteReader = (sources) => {
  const lists = sources.filter(({ file, text }) => file.endsWith(".py") && text.includes("urlpatterns"));
  const included = lists.flatMap(({ text }) =>
    [...text.matchAll(ENTRY)].flatMap(([, , dotted]) => (dotted ? (moduleOf(lists, dotted) ?? []) : [])),
  );
  return lists.filter((list) => !included.includes(list)).flatMap((list) => routesOf(sources, "/", list, []));
};
