import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { init } from "../../src/author/init/init.js";
import { initIn, nodeProject, projectWith } from "./init-support.js";

const SERVER = `const pool = new Pool({ connectionString: process.env.DATABASE_URL });
app.get("/health", health);
app.get("/orders", list);
app.listen(process.env.PORT);`;

const EXPRESS = { "package.json": nodeProject(["pg"], { migrate: "node migrate.js" }), "server.js": SERVER };

const DJANGO = {
  "manage.py": "from django.core.management import execute_from_command_line",
  "requirements.txt": "Django>=5\ngunicorn\n# redis\n",
  "shop/wsgi.py": "",
  "shop/urls.py": 'urlpatterns = [path("ht/", include("health_check.urls")), path("items/", items)]',
  "shop/settings.py": `SECRET_KEY = env("SECRET_KEY")
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS")
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "HOST": os.environ["SQL_HOST"],
  "PORT": os.getenv("SQL_PORT", "5432"), "NAME": os.environ.get("SQL_DATABASE")}}`,
};

describe("what init reads", () => {
  it("is shown in its page of the docs", async () => {
    const { root } = await initIn(EXPRESS);
    const page = readFileSync("docs/init.md", "utf8");
    expect(page).toContain(readFileSync(join(root, "firedrill.yaml"), "utf8"));
  });

  it("builds a Nest project once, and puts the drill beside its controller", async () => {
    const scripts = { build: "nest build", start: "nest start", "start:prod": "node dist/main" };
    const { service, files, text } = await initIn({
      "package.json": nodeProject(["pg"], { ...scripts, "migration:run": "typeorm", "migration:revert": "typeorm" }),
      "pnpm-lock.yaml": "",
      "src/app.module.ts": "url: config.getOrThrow<string>('DATABASE_URL')",
      "src/ops/health.controller.ts": "@Controller('health') class H { @Get() a() {} @Get('ready') b() {} }",
    });
    expect(service).toMatchObject({
      start: "pnpm run start:prod",
      setup: "pnpm run build && pnpm run migration:run",
      live: { path: "/health" },
      ready: { path: "/health/ready" },
    });
    expect(files).toEqual(["firedrill.yaml", "src/ops/health.drill.yaml"]);
    expect(text).toContain("$schema=../../node_modules/firedrill/schemas/drill.schema.json\n");
  });

  it("sets up Django with its own Python", async () => {
    const { service, types, text, traffic } = await initIn({ ...DJANGO, ".venv/bin/python": "" });
    expect(service.start).toMatch(/^\.venv\/bin\/python -m gunicorn shop\.wsgi --bind 127\.0\.0\.1:\$PORT/);
    expect(service.setup).toBe(".venv/bin/python manage.py migrate --noinput");
    expect(service.ready?.path).toBe("/ht/");
    expect(service.env).toEqual({
      SQL_HOST: "${{ db.host }}",
      SQL_PORT: "${{ db.port }}",
      SQL_DATABASE: "${{ db.database }}",
      ALLOWED_HOSTS: "127.0.0.1",
      SECRET_KEY: expect.stringMatching(/^not-a-secret/),
    });
    expect(types).toEqual({ db: "postgres" });
    expect(traffic).toEqual([]);
    expect(text).toContain("# - request: GET /items/");
    expect(text).not.toContain("$schema");
  });

  it("keeps the driver in a SQLAlchemy URL", async () => {
    const { service } = await initIn({
      "pyproject.toml": '[project]\ndependencies = ["fastapi", "asyncpg>=0.29"]',
      "uv.lock": "",
      "alembic.ini": "",
      "app/main.py": "class Settings(BaseSettings):\n    database_url: str\n\napi = FastAPI()",
      ".env.example": "DATABASE_URL=postgresql+asyncpg://me@localhost/app",
    });
    expect(service).toMatchObject({
      start: "uv run python -m uvicorn app.main:api --port $PORT",
      setup: "uv run python -m alembic upgrade head",
    });
    expect(service.env.DATABASE_URL).toBe(
      "postgresql+asyncpg://${{ db.user }}:${{ db.password }}@${{ db.host }}:${{ db.port }}/${{ db.database }}",
    );
  });

  it("finds a Go service, its fixed port and its direct dependencies", async () => {
    const { service, types } = await initIn({
      "go.mod": "module x\nrequire (\n github.com/redis/go-redis/v9 v9.0.0\n github.com/lib/pq v1.0.0 // indirect\n)",
      "cmd/admin/main.go": "func main() {}",
      "cmd/api/main.go": 'func main() {\n os.Getenv("REDIS_ADDR")\n http.ListenAndServe(":8080", nil)\n}',
    });
    expect(service).toMatchObject({ start: "go run ./cmd/api", port: 8080 });
    expect(service.env).toEqual({ REDIS_ADDR: "${{ cache.host }}:${{ cache.port }}" });
    expect(types).toEqual({ cache: "redis" });
  });

  it("takes a store's type and variables from a Prisma schema", async () => {
    const { service, types } = await initIn({
      "package.json": nodeProject(["@prisma/client"]),
      "prisma/schema.prisma": 'datasource db {\n provider = "mysql"\n url = env("MAIN")\n directUrl = env("DIRECT")\n}',
      "prisma/migrations/1/migration.sql": "",
    });
    expect(types).toEqual({ db: "mysql" });
    expect(service.env).toEqual({ MAIN: "${{ db.url }}", DIRECT: "${{ db.url }}" });
    expect(service.setup).toBe("npx --no prisma migrate deploy");
  });

  it("takes the server, its first SQL and the probe from Compose", async () => {
    const { service, types } = await initIn({
      "package.json": nodeProject(["knex"]),
      "server.js": "const { DB_URL } = process.env;",
      "sql/1 tables.sql": "",
      "compose.yaml": `services:
  app: { build: ., healthcheck: { test: [CMD, curl, "http://localhost:3000/up"] } }
  db: { image: "postgres:16", volumes: ["./sql/:/docker-entrypoint-initdb.d:ro"] }`,
    });
    expect(types).toEqual({ db: "postgres" });
    expect(service.ready?.path).toBe("/up");
    expect(service.setup).toBe(`psql "$DATABASE_URL" -v ON_ERROR_STOP=1 -f 'sql/1 tables.sql'`);
    expect(service.env).toEqual({ DB_URL: "${{ db.url }}", DATABASE_URL: "${{ db.url }}" });
  });

  it("believes a Procfile and a Helm chart, and passes over a sidecar's probe", async () => {
    const { service } = await initIn({
      ...EXPRESS,
      "server.js": `${SERVER}\napp.get("/ok", ok);`,
      Procfile: "release: node migrate.js && ./announce\nweb: node cluster.js\n",
      "chart/deployment.yaml": `kind: Service
---
containers:
  {{- if .Values.proxy }}
  - readinessProbe: { httpGet: { path: /envoy } }
  {{- end }}
  - image: {{ .Values.image }}
    livenessProbe: { httpGet: { path: /alive } }
    readinessProbe:
      timeoutSeconds: 3
      httpGet: { path: /ok, httpHeaders: [{ name: Host, value: shop }] }`,
    });
    expect(service).toMatchObject({
      start: "node cluster.js",
      setup: "npm run migrate",
      live: { path: "/alive" },
      ready: { path: "/ok", headers: { Host: "shop" } },
      probeTimeout: 3000,
    });
  });

  it("takes the probe from a Dockerfile, and runs no watcher", async () => {
    const { service } = await initIn({
      "package.json": nodeProject([], { start: "nodemon app.js" }),
      Dockerfile: "HEALTHCHECK --interval=5s \\\n  CMD wget -q http://127.0.0.1:$PORT/ok || exit 1",
    });
    expect(service).toMatchObject({ start: "node app.js", ready: { path: "/ok" } });
  });

  it("passes over a process manager", async () => {
    const scripts = { start: "pm2 start apps.json", dev: "cross-env NODE_ENV=development nodemon src/index.js" };
    const { service } = await initIn({ "package.json": nodeProject([], scripts) });
    expect(service.start).toBe("NODE_ENV=development node src/index.js");
  });

  it("finds a probe by where its router is mounted, unless that router's own routes are known", async () => {
    const injected = await initIn({ ...EXPRESS, "server.js": 'this.router.use("/health", this.probes.build());' });
    expect(injected.service.ready?.path).toBe("/health");
    const followed = await initIn({ ...EXPRESS, "server.js": 'app.use("/health", probes);\nprobes.get("/ready", a);' });
    expect([followed.service.ready?.path, followed.service.live]).toEqual(["/health/ready", undefined]);
  });

  it("with no probe, drills a route that it found, or says that it guessed one", async () => {
    const found = await initIn({ ...EXPRESS, "server.js": SERVER.replace('app.get("/health", health);', "") });
    expect(found.drills[0].scenarios[0].steps).toMatchObject([{ path: "/orders" }]);
    expect(found.said).not.toContain("GET /.");
    expect((await initIn({ ...EXPRESS, "server.js": "" })).said).toContain("expects 200 from GET /.");
  });

  it("says when the lock file's package manager is not installed", async () => {
    const bin = projectWith({ pnpm: "" });
    chmodSync(join(bin, "pnpm"), 0o755);
    vi.stubEnv("PATH", bin);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await initIn({ ...EXPRESS, "yarn.lock": "" })).said).toBe(
      "yarn is not on the PATH. Install it, or change the commands in firedrill.yaml.",
    );
    expect((await initIn({ ...EXPRESS, "pnpm-lock.yaml": "" })).said).toBe("");
  });

  it("keeps a service that would listen everywhere on loopback", async () => {
    const { service } = await initIn({ ...EXPRESS, "a.js": "process.env.HOST", ".env.example": "HOST=0.0.0.0" });
    expect(service.env.HOST).toBe("127.0.0.1");
  });

  it("reads files as Windows saves them", async () => {
    const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const { service } = await initIn({
      Procfile: saved("web: node server.js\n"),
      "package.json": saved(JSON.stringify(nodeProject(["pg"]), null, 2)),
      ".env": Buffer.from(saved("STORE=postgres://db.invalid/app\n"), "utf16le"),
    });
    expect(service).toMatchObject({ start: "node server.js", env: { STORE: "${{ db.url }}" } });
  });

  it("keeps the accents of a file in Latin-1", async () => {
    const { service } = await initIn({ ...EXPRESS, Procfile: Buffer.from("web: node café.js\n", "latin1") });
    expect(service.start).toBe("node café.js");
  });

  it("names each file that it cannot parse, and goes on", async () => {
    const { said, types } = await initIn({
      ...EXPRESS,
      "compose.yaml": "services:\n  db: [\n",
      "k8s.yaml": "readinessProbe: &a { again: *a }",
    });
    expect(said).toMatch(/compose\.yaml:\d is not valid YAML/);
    expect(said).toContain("k8s.yaml has a YAML alias");
    expect(types).toEqual({ db: "postgres" });
  });
});

describe("a developer's own servers", () => {
  it("are overridden in every variable, and no value of .env is copied", async () => {
    const local = ["DB_HOST", "PGPASSWORD", "POSTGRES_USER", "REDIS_HOST", "DATABASE_URL_UNPOOLED", "API_TOKEN"];
    const { service, text, said, guesses } = await initIn({
      ...EXPRESS,
      "package.json": nodeProject(["pg", "ioredis"]),
      "jobs.js": 'process.env.API_TOKEN; process.env["QUEUE"]; process.env.PAY_URL; process.env.REGION;',
      ".env": `${local.map((name) => `export ${name}="private"`).join("\n")}
QUEUE=rediss://:private@private.invalid
LEGACY=mongodb+srv://private.invalid
PAY_URL=https://private.invalid`,
      ".env.example": "REGION=north\nAPI_TOKEN=changeme",
    });
    expect(service.env).toEqual({
      DATABASE_URL: "${{ db.url }}",
      DATABASE_URL_UNPOOLED: "${{ db.url }}",
      DB_HOST: "${{ db.host }}",
      PGPASSWORD: "${{ db.password }}",
      POSTGRES_USER: "${{ db.user }}",
      QUEUE: "${{ cache.url }}",
      REDIS_HOST: "${{ cache.host }}",
      LEGACY: "",
      REGION: "north",
    });
    expect(text + said + JSON.stringify(guesses)).not.toMatch(/private\b(?! copy)/);
    expect(said).toContain("Not redirected: PAY_URL");
  });

  it("are named where init cannot stand in for them", async () => {
    const { said } = await initIn({
      ...EXPRESS,
      "queue.js": "process.env.RABBIT_HOST; process.env.RABBIT_PORT; process.env.KAFKA_BROKERS;",
      ".env": "RABBIT_HOST=queue.invalid\nRABBIT_PORT=5672\nNATS_URL=nats://unread.invalid",
    });
    expect(said).toBe(
      "A drill would reach the servers that .env names in RABBIT_HOST. Override them under service.env.",
    );
  });

  it("are no reason to hold the migration back where .env wins, since commands never see it as it is", async () => {
    const { service } = await initIn({ ...EXPRESS, "server.js": `dotenv.config({ override: true });\n${SERVER}` });
    expect(service.setup).toBe("npm run migrate");
  });

  it.each([
    ["an address in the code", 'new Pool({ host: "localhost" });', "reads the address of db"],
    ["a port in the code", "new Pool({ host: process.env.DB_HOST, port: 5432 });", "Make the service read DB_PORT"],
  ])("get no migration and no traffic with %s", async (_, code, warning) => {
    const { service, said, traffic, text } = await initIn({ ...EXPRESS, "server.js": `${code}\napp.get("/a", a);` });
    expect(service.setup).toBeUndefined();
    expect(text).toContain("# setup: npm run migrate");
    expect(traffic).toEqual([]);
    expect(said).toContain(warning);
  });
});

describe("traffic", () => {
  const routes = ["/logout", "/orders/:id", "/admin/users", "/reset-db", "/events", "/addresses", "/news"]
    .map((path) => `app.get("${path}", handler);`)
    .join("\n");

  it("is plain GET routes that look harmless", async () => {
    const { traffic } = await initIn({ ...EXPRESS, "more.js": `app.post("/pay", pay);\n${routes}` });
    expect(traffic).toEqual(["GET /addresses", "GET /news", "GET /orders"]);
  });

  it("is only suggested where a login may be needed", async () => {
    const { traffic, text, said } = await initIn({ ...EXPRESS, "guard.js": "app.use(passport.session());" });
    expect(traffic).toEqual([]);
    expect(text).toContain("# - request: GET /orders");
    expect(said).toContain("suggests some in comments");
  });
});

describe("writing", () => {
  it.each(["firedrill.yaml", "firedrill.yml"])("stops at an existing %s", async (file) => {
    const root = projectWith({ ...EXPRESS, [file]: "mine" });
    await expect(init(root, {})).rejects.toMatchObject({ exitCode: 2, details: { at: { file } } });
    expect(readdirSync(root).sort()).toEqual([file, "package.json", "server.js"]);
    expect(readFileSync(join(root, file), "utf8")).toBe("mine");
  });

  it("leaves an existing drill as it is", async () => {
    const root = projectWith({ ...EXPRESS, "health.drill.yaml": "mine" });
    expect((await init(root, {})).files).toEqual(["firedrill.yaml"]);
    expect(readFileSync(join(root, "health.drill.yaml"), "utf8")).toBe("mine");
  });

  it("writes nothing without a start command, and says why it found none", async () => {
    const root = projectWith({ "package.json": "{ oops" });
    await expect(init(root, {})).rejects.toThrow(/Found no command.*package\.json is not valid JSON/);
    expect(readdirSync(root)).toEqual(["package.json"]);
  });

  it("keeps odd text as text", async () => {
    const start = 'run "a: b" #c ${{ d }}';
    const { service } = await initIn({ ...EXPRESS, "a\njobs: 1.js": "process.env.DB_HOST" }, { start });
    expect(service.start).toBe(start.replace("${{", () => "$${{"));
    expect(service.env.DB_HOST).toBe("${{ db.host }}");
  });

  it("offers its guesses, takes the answers, and asks again after a bad one", async () => {
    const answers = ["", "ready", " /ready "];
    const offered = [];
    const { service } = await initIn(EXPRESS, {}, async (_, suggestion) => {
      offered.push(suggestion);
      return answers.shift();
    });
    expect(offered).toEqual(["npm run start", "/health", "/health"]);
    expect(service).toMatchObject({ start: "npm run start", ready: { path: "/ready" } });
  });
});
