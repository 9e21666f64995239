/** Projects in which a run would reach something real. init says so, and says to mend that first. */
import { describe, expect, it } from "vitest";
import { Sandbox } from "../support/cli.js";
import { initIn, nodeProject } from "./init-support.js";

const flask = (code: string, packages = "") => ({
  "requirements.txt": `flask\n${packages}`,
  "shop.py": `app = Flask(__name__)\n${code}`,
});

const node = (code: string, packages: string[] = [], scripts = {}) => ({
  "package.json": nodeProject(packages, scripts),
  "server.js": code,
});

describe("a name in capitals", () => {
  it.each([
    ["a setting that is assigned", flask('app.config["SMTP_URL"] = where')],
    ["a setting that is looked up", flask('send(app.config["SMTP_URL"], app.config.get("SMTP_URL"))')],
    ["a variable that is written", flask('os.environ["SMTP_URL"] = where')],
    ["a property that is written", node("process.env.SMTP_URL = where;")],
    ["a word in a list or a message", node('const keys = ["SMTP_URL"]; log("SMTP_URL");')],
  ])("is no variable as %s", async (_, files) => {
    expect((await initIn(files)).service.env).toEqual({});
  });

  it.each([
    ["a setting's value", flask('app.config["RELAY"] = os.environ["SMTP_URL"]')],
    ["a comparison", node('if (process.env.SMTP_URL === "") stop();')],
    ["a helper's argument", node('function need(key) { return process.env[key]; }\nneed("SMTP_URL");')],
    ["that of a helper's helper", flask('def a(k):\n  return os.getenv(k)\ndef b(k):\n  return a(k)\nb("SMTP_URL")')],
  ])("is a variable as %s", async (_, files) => {
    expect((await initIn(files)).service.env).toEqual({ SMTP_URL: "${{ mail.url }}" });
  });
});

describe("an address in the code", () => {
  it.each([
    ["mail", flask('app.config["MAIL_SERVER"] = "relay.invalid"')],
    ["mail", node('createTransport({ user: process.env.WHO, host: "smtp.shop.invalid" });')],
    ["redis", flask('a = os.getenv("REDIS_URL")\nb = connect("redis://:hidden@jobs.invalid/0")', "redis")],
    ["redis", node('new Redis({ host: "jobs.invalid", port: 6379 });', ["ioredis"])],
    ["postgres", node('process.env.DATABASE_URL;\nopen("db.invalid:5432");', ["pg"], { migrate: "node up.js" })],
  ])("is to be mended first, for %s", async (kind, files) => {
    const { said, first, text, service } = await initIn(files);
    const file = Object.keys(files)[1];
    expect(said).toContain(`${kind} server is fixed in ${file}`);
    expect(first).toEqual([expect.stringContaining(`Make ${file} read the ${kind} address`)]);
    expect(text).toContain(`#   ${first[0]}`);
    expect(service.setup).toBeUndefined();
    expect(said + text).not.toContain("hidden");
  });

  it.each([
    flask('url = os.getenv(\n  "REDIS_URL",\n  "redis://jobs.invalid",\n)'),
    flask('USUAL = "redis://jobs.invalid"\nurl = os.getenv("REDIS_URL", USUAL)'),
    flask('class Conf(BaseSettings):\n    redis_url: str = "redis://jobs.invalid"'),
    node('const url = process.env.REDIS_URL ??\n  "redis://jobs.invalid";'),
    node('let url = process.env.REDIS_URL;\nif (!url) {\n  url = "redis://jobs.invalid";\n}'),
    node("open(`redis://${process.env.REDIS_HOST}:${process.env.REDIS_PORT || 6379}`);"),
  ])("is harmless as a variable's default (%#)", async (files) => {
    expect(await initIn(files)).toMatchObject({ first: [], types: { cache: "redis" } });
  });

  it("takes the place of the command as the next step", async () => {
    const { stdout } = await new Sandbox(flask('EMAIL_HOST = "relay.invalid"')).run(["init"]);
    expect(stdout).toMatch(/\nNext: run nothing yet[^\n]*\n +- Make shop\.py read the mail address/);
    expect(stdout).not.toContain("then run\n");
  });
});

describe("a queue library", () => {
  const Procfile = "web: sh web.sh\nworker: sh work.sh";

  it.each([
    [{ Gemfile: 'gem "sinatra"\ngem "sidekiq"' }, "REDIS_URL"],
    [{ Gemfile: 'gem "resque"' }, "REDIS_URL"],
    [{ "requirements.txt": "celery[redis]" }, "CELERY_BROKER_URL"],
  ])("brings its store and the variable that it reads (%#)", async (files, variable) => {
    const { types, service, first } = await initIn({ ...files, Procfile });
    expect([types, service.env, first]).toEqual([{ cache: "redis" }, { [variable]: "${{ cache.url }}" }, []]);
    expect(service.workers).toHaveLength(1);
  });

  it.each([
    { "requirements.txt": "rq" },
    { "package.json": nodeProject(["bee-queue"]) },
    { "go.mod": "module x\nrequire github.com/hibiken/asynq v0.24.0", "main.go": "func main() {}" },
    { "requirements.txt": "celery\nredis", "counts.py": "import redis\ncounts = redis.Redis()" },
  ])("gets no worker while its store could be the user's own (%#)", async (files) => {
    const { types, service, first, said } = await initIn({ ...files, Procfile });
    expect([types, service.workers]).toEqual([{ cache: "redis" }, []]);
    expect(first).toEqual([expect.stringContaining("read REDIS_URL")]);
    expect(said).toContain("could take real jobs");
  });

  it("is not given Redis, or a worker, where its broker is another", async () => {
    const files = { "requirements.txt": "celery", ".env.example": "CELERY_BROKER_URL=amqp://jobs.invalid" };
    const { types, service, first } = await initIn({ ...files, Procfile });
    expect([types, service.workers]).toEqual([{}, []]);
    expect(first).toEqual([expect.stringContaining("CELERY_BROKER_URL")]);
  });
});

describe("an SDK", () => {
  const ROUTE = 'app.get("/prices", prices);';

  it("that reaches its provider gets no guessed route, and is to be pointed at a stub first", async () => {
    const { traffic, drills, first, said } = await initIn(node(ROUTE, ["stripe"]));
    expect([traffic, drills]).toEqual([[], []]);
    expect(first).toEqual([expect.stringMatching(/^Point the SDK of stripe at a stub.*STRIPE_API_BASE/)]);
    expect(said).toContain("No drill was written");
  });

  it("leaves the drill its probe and nothing else", async () => {
    const { traffic, drills } = await initIn(node(`${ROUTE}\napp.get("/health", up);`, ["twilio"]));
    expect(traffic).toEqual([]);
    expect(drills[0].scenarios).toMatchObject([{ steps: [{ path: "/health" }] }]);
  });

  it("is nothing to mend once the code does as it was told", async () => {
    const { types, first, drills } = await initIn(node(`process.env.STRIPE_API_BASE;\n${ROUTE}`, ["stripe"]));
    expect([types, first, drills.length]).toEqual([{ "stripe-api": "http" }, [], 1]);
  });
});

describe("SQLite", () => {
  const django = (more = "") => ({
    "manage.py": "import django",
    "shop/settings.py": `DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "shop.sqlite3"}}\n${more}`,
  });

  it("is named with its file, and is to be moved first", async () => {
    const { said, first } = await initIn(django());
    expect(said).toContain("shop/settings.py chooses SQLite, so runs write shop.sqlite3 in the project");
    expect(first).toEqual([expect.stringContaining("${{ tmp }}")]);
    expect((await initIn(flask('create_engine("sqlite:///shop.db")'))).said).toContain("runs write shop.db");
  });

  it.each([
    "os.environ.get('APP_DB_URL') or \\\n    'sqlite:///shop.db'",
    'os.getenv("APP_DB_URL", "sqlite:///shop.db")',
  ])("needs no edit to the code where it is only the fallback of %s", async (address) => {
    const { first } = await initIn(flask(`create_engine(${address})`));
    expect(first).toEqual([expect.stringContaining("set APP_DB_URL to ${{ db.url }}")]);
  });

  it("is only a warning beside a database that is ours, and nothing in memory", async () => {
    const { said, first } = await initIn({ ...django("dj_database_url.config()"), "requirements.txt": "psycopg" });
    expect(said).toContain("also names SQLite");
    expect(first).toEqual([]);
    expect((await initIn(flask('create_engine("sqlite:///:memory:")'))).said).not.toContain("SQLite");
  });
});

describe("a worker that no Procfile names", () => {
  const startsOf = ({ service }) => Object.fromEntries(service.workers.map(({ name, start }) => [name, start]));

  it("is found once among the scripts, and no chore is taken for one", async () => {
    const found = await initIn(
      node("process.env.REDIS_URL", ["bullmq"], {
        "worker:pdf:dev": "nodemon --inspect pdf-worker.js",
        "worker:pdf": "node pdf-worker.js",
        "worker:all": 'concurrently "npm run worker:pdf"',
        "worker:purge": "node purge-workers.js",
        "build:worker": "tsc",
        "jobs:invoice": "node invoice.js",
      }),
    );
    expect(startsOf(found)).toEqual({ "worker-pdf": "npm run worker:pdf" });
    expect(found.said.match(/(?<=Unsure of service\.workers\.)[\w-]+/g)).toEqual(["worker-pdf", "jobs-invoice"]);
  });

  it("is not run a second time by the start command", async () => {
    const scripts = { start: "run-p dev:*", "dev:queue": "nodemon queue.js" };
    const apart = await initIn(node("", [], { ...scripts, "dev:server": "nodemon server.js" }));
    expect([apart.service.start, startsOf(apart)]).toEqual(["node server.js", { queue: "node queue.js" }]);
    expect(startsOf(await initIn(node("", [], scripts)))).toEqual({});
  });

  it("keeps the program that nodemon would run it with", async () => {
    const files = node("", [], { worker: "nodemon work.js" });
    const found = await initIn({ ...files, "nodemon.json": { execMap: { js: "babel-node" } } });
    expect(startsOf(found)).toEqual({ worker: "npx --no babel-node work.js" });
  });

  it("is made of a Celery app, and called unsure", async () => {
    const found = await initIn(flask("jobs = Celery(__name__)", "celery\nredis"));
    expect(startsOf(found)).toEqual({ celery: "python3 -m celery -A shop:jobs worker --concurrency 2" });
    expect(found.said).toContain("Unsure of service.workers.celery: no file gives its command");
    const nested = { "site/manage.py": "import django", "site/shop/celery.py": 'app = Celery("shop")' };
    expect(startsOf(await initIn({ ...nested, ".venv/bin/python": "" })).celery).toMatch(
      /^cd site && \.\.\/\.venv\/bin\/python -m celery -A shop\.celery:app worker/,
    );
    const made = await initIn(flask("def make():\n    return Celery()", "celery\nredis"));
    expect([startsOf(made), made.text]).toEqual([{}, expect.stringContaining("# celery: ")]);
  });
});
