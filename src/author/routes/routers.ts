/** Routes declared by a call with a literal path: Express, Fastify, Flask, FastAPI, Go's routers and their like. */
import { prefixFinder } from "./mounts.js";
import { joinPath, type RouteReader } from "./route.js";

const VERB = "(?<method>get|post|put|patch|delete)";
const PATH = "[\"'`](?<path>/[^\"'`\\s]*)[\"'`]";

const DECLARATIONS = [
  // app.get("/x", handler), r.GET("/x", handler), app.MapGet("/x", handler), Route::get('/x', handler)
  `(?<![@\\w])(?<router>\\w*)(?:\\.|::)(?:Map)?${VERB}(?:<[^(]*>)?\\(\\s*${PATH}\\s*,`,
  // @app.get("/x"), #[get("/x")]
  `(?:@(?<router>\\w+)\\.|#\\[)${VERB}\\(\\s*["'](?<path>/[^"']*|)["']`,
  // @app.route("/x", methods=["POST"]), router.route("/x").get(handler), .route("/x", get(handler))
  `\\b(?<router>\\w*)\\.(?:route|all|MapHealthChecks)\\(\\s*${PATH}(?:\\)\\s*\\.|,\\s*(?:methods=[[(]["'])?)?(?:${VERB}\\b)?`,
  // mux.HandleFunc("GET /x", handler)
  `\\b(?<router>\\w+)\\.Handle(?:Func)?\\(\\s*"(?:${VERB} )?(?<path>/[^"]*)"`,
  // get "up" => "health#show"
  `^[ \\t]*${VERB} ["'](?<path>[^"']*)["']`,
  // request.url === "/x"
  `\\b(?:url|path|pathname)\\s*===?\\s*${PATH}`,
].map((pattern) => new RegExp(pattern, "gim"));

/** Objects whose `get` sends a request or reads a value. */
const CLIENT = /axios|client|request|^(https?|httpx|got|ky|session|cache|redis)$/i;

export const routerRoutes: RouteReader = (sources) => {
  const prefixOf = prefixFinder(sources);
  return sources.flatMap((source) =>
    DECLARATIONS.flatMap((declaration) => [...source.text.matchAll(declaration)])
      .sort((a, b) => a.index - b.index)
      .flatMap(({ 0: text, groups: { router = "", method = "any", path = "" } = {} }) => {
        if (CLIENT.test(router) && !text.includes(".Handle")) return [];
        const prefix = prefixOf(source, router);
        const whole = joinPath(prefix.path, path);
        // Python's frameworks redirect a request that lacks the declared slash.
        const slash = source.file.endsWith(".py") && path.endsWith("/") && whole !== "/" ? "/" : "";
        return { method: method.toUpperCase(), path: whole + slash, file: source.file, mayLackPrefix: !prefix.isSure };
      }),
  );
};
