/** Projects on which a guess is easily wrong. init gets each right, or says that it is unsure. */
import { describe, expect, it } from "vitest";
import { initIn, nodeProject } from "./init-support.js";

describe("a probe's prefix", () => {
  const fastapi = (prefix: string) => ({
    "shop/main.py": `from shop.ops import router\napp = FastAPI()\napp.include_router(router, prefix=${prefix})`,
    "shop/conf.py": 'class Conf:\n    ROOT: str = "/api"',
    "shop/ops.py": 'router = APIRouter()\n@router.get("/health")\ndef health(): ...',
  });
  const node = (server: string, probes = 'router.get("/health", a);') => ({
    "package.json": nodeProject([]),
    "server.js": `import probes from "./probes.js";\nconst API_PREFIX = "/api";\n${server}`,
    "probes.js": probes,
  });
  const CONTROLLER = "@Controller('health') class H { @Get() a() {} }";

  it.each([
    ["a setting", fastapi("conf.ROOT"), "/api/health"],
    ["a formatted string", fastapi('f"{conf.ROOT}/v2"'), "/api/v2/health"],
    ["a constant", node("app.use(API_PREFIX, probes);"), "/api/health"],
    ["a template", node("app.use(`${API_PREFIX}/v2`, probes);"), "/api/v2/health"],
    ["Nest's constant", node("app.setGlobalPrefix(API_PREFIX);", CONTROLLER), "/api/health"],
  ])("is followed through %s", async (_, files, path) => {
    const { service, said } = await initIn(files);
    expect(service.ready?.path).toBe(path);
    expect(said).not.toContain("Unsure");
  });

  it.each([
    ["a call", fastapi("root_of(conf)")],
    ["a sum", fastapi('"/api" + version')],
    ["a loop", node("for (const { path, route } of all) app.use(path, route);")],
    ["Nest's settings", node("app.setGlobalPrefix(config.get('prefix'));", CONTROLLER)],
  ])("is called unsure where it comes from %s", async (_, files) => {
    const { said, text, guesses } = await initIn(files);
    expect(said).toContain("Unsure of service.ready: it may be mounted under a prefix");
    expect(text).toMatch(/ready: .*unsure: /);
    expect(guesses).toContainEqual(expect.objectContaining({ key: "service.ready", doubt: expect.any(String) }));
  });
});

describe("the start command", () => {
  it("is not the program that Go's buildpack would install", async () => {
    const { service } = await initIn({
      "go.mod": "module x",
      Procfile: "web: shop",
      "main.go": 'func main() {\n http.HandleFunc("/readyz", ready)\n}',
    });
    expect(service).toMatchObject({ start: "go run .", ready: { path: "/readyz" } });
  });

  it("is not the front end's in Laravel, and is unsure where that is all there is", async () => {
    const vite = { "package.json": { scripts: { dev: "vite" } } };
    expect((await initIn({ ...vite, artisan: "" })).service.start).toMatch(/^php artisan serve/);
    expect((await initIn(vite)).said).toContain("Unsure of service.start");
  });

  it("has each program that is missing named", async () => {
    const { said } = await initIn({ Procfile: "web: A=1 no-such-server 'a; b' && exec bin/gone" });
    expect(said.match(/^\S+(?= (is not on the PATH|does not exist))/gm)).toEqual(["no-such-server", "bin/gone"]);
  });
});

describe("the database", () => {
  it("is given to Rails by its URL, which a suffix cannot spoil", async () => {
    const { service, types, said } = await initIn({
      Gemfile: 'gem "rails"\ngem "puma"\ngem "pg"\ngem "mysql2"',
      "config/database.yml": 'development:\n  adapter: mysql2\n  database: <%= ENV["DB_NAME"] %>_dev',
    });
    expect(types).toEqual({ db: "mysql" });
    expect(service.env.DATABASE_URL).toMatch(/^mysql2:\/\//);
    expect(service).toMatchObject({ setup: "bundle exec rails db:prepare", migrate: "bundle exec rails db:migrate" });
    expect(said).toContain("adds _dev to the name in DB_NAME");
  });

  it("is one profile's in Spring, by a JDBC URL", async () => {
    const { service, types, said } = await initIn({
      "pom.xml": "spring-boot-starter-actuator",
      "src/main/resources/application-my.properties": "url=${MYSQL_URL:jdbc:mysql://localhost/a}",
      "src/main/resources/application-pg.properties": "url=${PG_URL:jdbc:postgresql://localhost/a}",
    });
    expect(types).toEqual({ db: "postgres" });
    expect(service.env).toMatchObject({
      PG_URL: "jdbc:postgresql://${{ db.host }}:${{ db.port }}/${{ db.database }}",
      SPRING_PROFILES_ACTIVE: "pg",
      SERVER_PORT: "${{ port }}",
    });
    expect(service.ready?.path).toBe("/actuator/health");
    expect(said).toContain("Unsure of dependencies.db");
  });

  it.each([
    ["nothing chooses", "", { db: "postgres" }, "mongodb may be used"],
    ["the example chooses", "DATABASE_TYPE=mongodb", { db: "mongodb" }, "postgres may be used"],
  ])("is one of two where %s", async (_, example, expected, doubt) => {
    const { service, types, said } = await initIn({
      "package.json": nodeProject(["mongoose", "pg"]),
      "server.js": "process.env.DATABASE_TYPE; process.env.DATABASE_URL;",
      ".env.example": example,
    });
    expect(types).toEqual(expected);
    expect(service.env).toEqual({ DATABASE_URL: "${{ db.url }}", DATABASE_TYPE: expected.db });
    expect(said).toContain(doubt);
  });

  it("is not one that only has variables, and gets no value in a field that is part of an address", async () => {
    const { service, types } = await initIn({
      "requirements.txt": "asyncpg",
      "main.py": `app = FastAPI()
class Conf(BaseSettings):
    PG_URL: str
    PG_PREFIX: str = config("PG_PREFIX", default="postgresql://")
    PG_URI: str = f"{PG_URL}"
    MYSQL_URL: str`,
    });
    expect([types, service.env]).toEqual([{ db: "postgres" }, { PG_URL: "${{ db.url }}" }]);
  });

  it("is both where each has an address", async () => {
    const { service, types } = await initIn({
      "package.json": nodeProject(["mongoose", "pg"]),
      "server.js": "process.env.MONGO_URL; process.env.DATABASE_URL;",
    });
    expect(types).toEqual({ db: "postgres", mongodb: "mongodb" });
    expect(service.env).toEqual({ DATABASE_URL: "${{ db.url }}", MONGO_URL: "${{ mongodb.url }}" });
  });
});

it("names the next command, after the install that it needs", async () => {
  const files = { "package.json": nodeProject(["express"]), "yarn.lock": "" };
  expect((await initIn(files, { ready: "/up" })).next).toBe("yarn install && firedrill audit");
  expect((await initIn({ ...files, "node_modules/.bin/firedrill": "" })).next).toBe("npx firedrill verify");
});
