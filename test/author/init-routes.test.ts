import { describe, expect, it } from "vitest";
import { findRouteFile, listRoutes } from "../../src/author/routes/index.js";
import { readSources } from "../../src/author/routes/sources.js";
import { projectWith } from "./init-support.js";

/** The last file of each declares GET /api/health/ready. */
const PROJECTS = {
  "Express, mounted twice": {
    "app.js": 'const api = require("./routes");\napp.use("/api", cors(), api);',
    "routes/index.js": 'import health from "./health.js";\nrouter.use("/health", health);',
    "routes/health.js": 'router.get("/ready", ready);',
  },
  "Express, chained": { "app.js": "router.route('/api/health/ready').get(ready);" },
  Fastify: {
    "app.ts": 'import { probes } from "./probes";\napp.register(probes, { prefix: "/api/health" });',
    "probes.ts": 'app.get<{ Reply: Body }>("/ready", ready);',
  },
  "node:http": { "server.mjs": 'if (request.url === "/api/health/ready") respond();' },
  Nest: {
    "src/main.ts": "app.setGlobalPrefix('api');",
    "src/probes.controller.ts": "@Controller({ path: 'health' })\nclass P {\n  @Get('ready')\n  ready() {}\n}",
  },
  Spring: { "src/main/P.java": '@RequestMapping("/api/health")\nclass P {\n  @GetMapping(value = "/ready")\n}' },
  Django: {
    "site/urls.py": '"""\npath("blog/", x)\n"""\nurlpatterns = [path("api/", include("ops.urls"))]',
    "ops/urls.py": 'urlpatterns = [re_path(r"^health/ready$", views.ready)]',
  },
  FastAPI: {
    "app/main.py": 'from app.routers import probes\napp.include_router(probes.router, prefix="/api")',
    "app/routers/probes.py": 'router = APIRouter(prefix="/health")\n@router.get("/ready")\ndef ready(): ...',
  },
  Flask: { "app.py": 'bp = Blueprint("p", "p", url_prefix="/api")\n@bp.route("/health/ready")\ndef ready(): ...' },
  "net/http": { "main.go": 'mux.HandleFunc("GET /api/health/ready", ready)' },
  Gin: { "main.go": 'api := r.Group("/api")\nh := api.Group("/health")\nh.GET("/ready", ready)' },
  Rails: { "config/routes.rb": '  get "api/health/ready" => "health#show"' },
  Next: { "src/app/(ops)/api/health/ready/route.ts": "export async function GET() {}" },
  SvelteKit: { "src/routes/api/health/ready/+server.ts": "export const GET = () => {};" },
  Nuxt: { "server/api/health/ready.get.ts": "export default defineEventHandler(() => {});" },
  "firedrill/health": {
    "probes.js":
      'import { createHealth } from "firedrill/health";\ncreateHealth({ paths: { ready: "/api/health/ready" } });',
  },
};

const DECOYS = {
  "a.js": 'axios.get("/api/health/ready", options);\n// app.get("/api/health/ready", old);',
  "a.test.js": 'app.get("/api/health/ready", fake);',
  "dist/a.js": 'app.get("/api/health/ready", built);',
  "node_modules/a/a.js": 'app.get("/api/health/ready", theirs);',
  "tests/a.py": '@app.get("/api/health/ready")',
  "b.js": 'app.get("/:page", page);\napp.get("/ready", other);',
};

describe("routes", () => {
  it.each(Object.entries(PROJECTS))("finds the whole path and its file in %s", (_, files) => {
    const root = projectWith({ ...DECOYS, ...files });
    const file = Object.keys(files).at(-1);
    const found = listRoutes(readSources(root)).filter(({ path }) => path === "/api/health/ready");
    expect(found.map((route) => route.file)).toEqual([file]);
    expect(findRouteFile(root, "/api/health/ready/?full=1")).toBe(file);
  });

  it("matches parameters, and the end of a path whose mount is unknown", () => {
    const root = projectWith({ "orders.js": 'router.get("/orders/:id", one);', "probes.js": 'r.get("/ready", x);' });
    expect(findRouteFile(root, "/orders/7")).toBe("orders.js");
    expect(findRouteFile(root, "/v2/health/ready")).toBe("probes.js");
  });

  it("falls back on a file that quotes the path, and otherwise finds nothing", () => {
    const root = projectWith({ "table.php": "$routes = ['/status' => $status];" });
    expect(findRouteFile(root, "/status")).toBe("table.php");
    expect(findRouteFile(root, "/health")).toBeUndefined();
  });

  it("ends when routers mount each other", () => {
    const root = projectWith({
      "a.js": 'r.use("/b", require("./b"));\nr.get("/x", x);',
      "b.js": 'r.use("/a", require("./a"));',
    });
    expect(findRouteFile(root, "/b/a/x")).toBe("a.js");
  });
});
