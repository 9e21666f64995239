/** Follows a router to the path under which it is mounted. */
import { posix } from "node:path";
import { pathIn } from "./constants.js";
import { joinPath } from "./route.js";
import type { Source } from "./sources.js";

interface Mount {
  /** The file and the router that do the mounting. */
  source: Source;
  parent: string;
  /** Unset where it is computed. */
  prefix: string | undefined;
  /** The mounted router's variable, if it is in the same file; otherwise its file. */
  child: string | Source;
}

/** A literal, or the start of any other expression. */
const PREFIX = String.raw`(?<prefix>f?"[^"]*"(?! *\+)|f?'[^']*'(?! *\+)|\x60[^\x60]*\x60|[^,)}\n]+)`;

/** In `use`, a name is a path and not a middleware only if it says so. */
const USE_PREFIX = String.raw`(?<prefix>["'\x60][^,\n]*|[\w.]*(?:[pP]refix|PREFIX|[pP]ath|PATH|[bB]ase|BASE|[rR]oot|ROOT)[^,()\n]*)`;

const MOUNTS = [
  // app.use("/x", middleware, router), app.use("/x", require("./router"))
  String.raw`\b(?<parent>\w+)\.(?:use|route)\(\s*(?:${USE_PREFIX},\s*)?(?:[\w.]+(?:\([^()]*\))?\s*,\s*)*(?:require\(["'](?<module>[^"']+)|(?<child>\w+))`,
  // app.register(router, { prefix: "/x" }), app.include_router(module.router, prefix="/x")
  String.raw`\b(?<parent>\w+)\.(?:register|include_router|register_blueprint)\(\s*(?:(?:require|import)\(["'](?<module>[^"']+)["']\)|(?<child>\w+))(?:[^()]*?prefix\s*[:=]\s*${PREFIX})?`,
  // router := app.Group("/x")
  String.raw`\b(?<child>\w+)\s*:?=\s*(?<parent>\w+)\.(?:Map)?Group\(\s*${PREFIX}`,
  // router = APIRouter(prefix="/x")
  String.raw`\b(?<child>\w+)\s*=\s*(?:new )?\w*(?:Router|Blueprint)\([^()]*?prefix\s*[:=]\s*${PREFIX}`,
].map((pattern) => new RegExp(pattern, "g"));

/** Routers that are called from within a function for their prefix, as chi's are. */
const NESTS = /\.(Route|Mount|PathPrefix|basePath|nest|scope)\(\s*["'`]\/\w|^\s*(namespace|scope) /m;

/** Whether the router is the server's own, so that nothing comes before its paths. */
function isRoot({ text }: Source, router: string): boolean {
  if (NESTS.test(text)) return false;
  const makers = "express|[fF]astify|FastAPI|Flask|gin\\.\\w+|\\w+\\.New(ServeMux|Router)?|\\w+\\.Build";
  const isMade = new RegExp(`\\b${router}\\b[^=\\n]*=\\s*(await )?(${makers})\\(`).test(text);
  return isMade || /^(app|server|http|)$/.test(router);
}

export interface Prefix {
  path: string;
  isSure: boolean;
}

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
    ({ groups: { parent = "", prefix = '""', module, child = "" } = {} }) => {
      const target = module ? required(sources, source, module) : (imported(sources, source, child) ?? child);
      return target ? { source, parent, prefix: pathIn(sources, prefix), child: target } : [];
    },
  );
}

/** Returns a function that gives the path in front of the routes of `router`, a variable in `source`. */
export function prefixFinder(sources: Source[]): (source: Source, router: string) => Prefix {
  const all = sources.flatMap((source) => mountsOf(sources, source));
  const prefixOf = (source: Source, router: string, mounts: Mount[]): Prefix => {
    const local = mounts.find((mount) => mount.source === source && mount.child === router);
    const mount = local ?? mounts.find(({ child }) => child === source);
    if (!mount) return { path: "", isSure: isRoot(source, router) };
    const others = mounts.filter((other) => other !== mount);
    const outer = prefixOf(mount.source, mount.parent || router, others);
    return { path: joinPath(outer.path, mount.prefix), isSure: outer.isSure && mount.prefix !== undefined };
  };
  return (source, router) => prefixOf(source, router, all);
}
