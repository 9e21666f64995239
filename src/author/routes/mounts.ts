/** Follows a router to the path under which it is mounted. */
import { posix } from "node:path";
import { joinPath } from "./route.js";
import type { Source } from "./sources.js";

interface Mount {
  /** The file and the router that do the mounting. */
  source: Source;
  parent: string;
  prefix: string;
  /** The mounted router's variable, if it is in the same file; otherwise its file. */
  child: string | Source;
}

const MOUNTS = [
  // app.use("/x", middleware, router), app.use("/x", require("./router"))
  /\b(?<parent>\w+)\.(?:use|route)\(\s*(?:["'`](?<prefix>\/[^"'`]*)["'`]\s*,\s*)?(?:[\w.]+(?:\([^()]*\))?\s*,\s*)*(?:require\(["'](?<module>[^"']+)|(?<child>\w+))/g,
  // app.register(router, { prefix: "/x" }), app.include_router(module.router, prefix="/x")
  /\b(?<parent>\w+)\.(?:register|include_router|register_blueprint)\(\s*(?:(?:require|import)\(["'](?<module>[^"']+)["']\)|(?<child>\w+))(?:[^()]*?prefix\s*[:=]\s*["'`](?<prefix>[^"'`]*))?/g,
  // router := app.Group("/x")
  /\b(?<child>\w+)\s*:?=\s*(?<parent>\w+)\.(?:Map)?Group\(\s*"(?<prefix>[^"]*)/g,
  // router = APIRouter(prefix="/x")
  /\b(?<child>\w+)\s*=\s*(?:new )?\w*(?:Router|Blueprint)\([^()]*?prefix\s*[:=]\s*["'`](?<prefix>[^"'`]*)/g,
];

const stem = (file: string): string => file.replace(/\.([cm]?[jt]sx?|py)$/, "").replace(/\/(index|__init__)$/, "");

function required(sources: Source[], from: Source, specifier: string): Source | undefined {
  const wanted = stem(posix.join(posix.dirname(from.file), specifier));
  return sources.find(({ file }) => stem(file) === wanted);
}

/** The file from which `from` imports `name`. */
function imported(sources: Source[], from: Source, name: string): Source | undefined {
  const script = new RegExp(`\\b${name}\\b[^;"'()]*?(?:from\\s*|=\\s*require\\()["'](\\.[^"']*)`).exec(from.text)?.[1];
  if (script) return required(sources, from, script);
  const dotted = new RegExp(`^from \\.*([\\w.]*) import .*\\b${name}\\b`, "m").exec(from.text)?.[1];
  if (dotted === undefined) return undefined;
  const folder = dotted.split(".").filter(Boolean);
  const endings = [[...folder, name], folder].map((parts) => `/${parts.join("/")}`);
  return endings.map((ending) => sources.find(({ file }) => `/${stem(file)}`.endsWith(ending))).find(Boolean);
}

function mountsOf(sources: Source[], source: Source): Mount[] {
  return MOUNTS.flatMap((pattern) => [...source.text.matchAll(pattern)]).flatMap(
    ({ groups: { parent = "", prefix = "", module, child = "" } = {} }) => {
      const target = module ? required(sources, source, module) : (imported(sources, source, child) ?? child);
      return target ? { source, parent, prefix, child: target } : [];
    },
  );
}

/** Returns a function that gives the path in front of the routes of `router`, a variable in `source`. */
export function prefixFinder(sources: Source[]): (source: Source, router: string) => string {
  const all = sources.flatMap((source) => mountsOf(sources, source));
  const prefixOf = (source: Source, router: string, mounts: Mount[]): string => {
    const local = mounts.find((mount) => mount.source === source && mount.child === router);
    const mount = local ?? mounts.find(({ child }) => child === source);
    if (!mount) return "";
    const others = mounts.filter((other) => other !== mount);
    return joinPath(prefixOf(mount.source, mount.parent || router, others), mount.prefix);
  };
  return (source, router) => prefixOf(source, router, all);
}
