/** A run never writes unannounced to a store that the config does not name. */
import { existsSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { describe, expect, it } from "vitest";
import { drill, service } from "../fixtures/projects.js";
import { Sandbox, verdict } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { ownServer, shopWith, withoutNamespaces } from "./support.js";

const PASSED = { exitCode: 0, rules: [] };
const OK = drill("request: GET /, expect: { status: 200 }");
const OVERRIDE = 'import { config } from "dotenv"; config({ override: true, quiet: true });';
const fromFile = (path: string) =>
  `import { config } from "dotenv"; config({ path: new URL("${path}", import.meta.url), override: true, quiet: true });`;

const notesOf = ({ notes }) => notes.map(({ message }) => message).join("\n");

describe.concurrent.each([
  ["a mount namespace", () => ({})],
  ["a copy", withoutNamespaces],
])("in %s", (way, machine) => {
  describe.skipIf(way !== "a copy" && missing("namespaces"))("no command gets a real address from", () => {
    it.each([
      ["dotenv's override", { prelude: OVERRIDE }, ".env"],
      ["a file beside the code", { prelude: fromFile(".env.local") }, ".env.local"],
      ["xargs", { wrap: (command) => `export $(cat .env | xargs) && ${command}` }, ".env"],
      ["a sourced file", { wrap: (command) => `set -a; . "$PWD/.env"; ${command}` }, ".env"],
      ["an example file", { prelude: fromFile(".env.example") }, ".env.example"],
      ["the top of the repository", { prelude: fromFile("../../.env"), folder: "apps/api" }, ".env"],
      ["another package", { prelude: fromFile("../db/.env"), folder: "apps/api" }, "apps/db/.env"],
    ])("%s", async (_, options, file) => {
      using own = await ownServer();
      const text = `PORT=3000\nDATABASE_URL=${own.url}\nDIRECT_URL="${own.url}"\n`;
      const project = shopWith({ ...options, files: { [file]: text, ".git/HEAD": "" } });
      const { mtimeMs } = statSync(project.path(file));
      const report = await project.report(["verify", "--config", `${options.folder ?? "."}/firedrill.yaml`], machine());
      expect(verdict(report)).toEqual(PASSED);
      expect(own.visits()).toBe(0);
      expect([project.read(file), statSync(project.path(file)).mtimeMs]).toEqual([text, mtimeMs]);
      expect(notesOf(report).includes("in a copy")).toBe(way === "a copy");
      expect(JSON.stringify(report)).not.toContain("hunter22");
    });

    it("a linked file, through a workspace's package", async () => {
      using own = await ownServer();
      const elsewhere = new Sandbox({ "secrets.txt": `DATABASE_URL=${own.url}\n` });
      const project = shopWith({
        prelude: 'import "settings";',
        files: { "packages/settings/index.js": fromFile("../../.env") },
      });
      symlinkSync(elsewhere.path("secrets.txt"), project.path(".env"));
      symlinkSync("../packages/settings", project.path("node_modules/settings"));
      expect(verdict(await project.report(["verify"], machine()))).toEqual(PASSED);
      expect([own.visits(), elsewhere.read("secrets.txt")]).toEqual([0, `DATABASE_URL=${own.url}\n`]);
    });

    it("a linked folder", async () => {
      using own = await ownServer();
      const files = { ".env": `DATABASE_URL=${own.url}\n`, "other.txt": "kept" };
      const elsewhere = new Sandbox(files);
      const project = shopWith({ prelude: fromFile("conf/.env"), wrap: (it) => `grep kept conf/other.txt && ${it}` });
      symlinkSync(elsewhere.root, project.path("conf"));
      expect(verdict(await project.report(["verify"], machine()))).toEqual(PASSED);
      expect([own.visits(), elsewhere.read(".env")]).toEqual([0, files[".env"]]);
    });

    it("a project that is its own virtualenv", async () => {
      using own = await ownServer();
      const files = { ".git/HEAD": "", "api/pyvenv.cfg": "", "api/.env": `DATABASE_URL=${own.url}\n` };
      const project = shopWith({ prelude: OVERRIDE, folder: "api", files });
      expect(verdict(await project.report(["verify", "--config", "api/firedrill.yaml"], machine()))).toEqual(PASSED);
      expect(own.visits()).toBe(0);
    });

    it("a link to a file of the project, which stays one file", async () => {
      using own = await ownServer();
      const project = shopWith({ prelude: fromFile("dev.conf"), files: { "dev.conf": `DATABASE_URL=${own.url}\n` } })
        .edit("firedrill.yaml", 'setup: "', 'setup: "echo KEY=made >> .env && ')
        .edit("firedrill.yaml", 'start: "', 'start: "grep KEY=made dev.conf && ');
      symlinkSync("dev.conf", project.path(".env"));
      expect(verdict(await project.report(["verify"], machine()))).toEqual(PASSED);
      expect([own.visits(), project.read("dev.conf")]).toEqual([0, `DATABASE_URL=${own.url}\n`]);
    });

    it.each([
      ["an HTTP dependency", "${{ up.url }}", "http://localhost:1/own"],
      ["the temporary folder", "${{ tmp }}/data", "./own"],
    ])("a file that sets a variable which service.env points at %s", async (_, given, own) => {
      const project = service(`json({ isOwn: process.env.DATA === "${own}" })`, {
        prelude: OVERRIDE,
        config: `  env: { DATA: "${given}" }
dependencies:
  up: { type: http, critical: false, start: node server.js }
rules: { unproven: "off" }`,
        files: {
          ".env": `DATA=${own}`,
          "a.drill.yaml": drill("request: GET /, expect: { status: 200, json: { isOwn: false } }"),
        },
      }).link("dotenv");
      expect(verdict(await project.report(["verify"], machine()))).toEqual(PASSED);
    });

    it("a file that setup adds to, whose other lines and build reach the service", async () => {
      using own = await ownServer();
      const project = shopWith({
        prelude: OVERRIDE,
        files: { ".env": `DATABASE_URL=${own.url}\nGREETING=hello\n` },
      })
        .edit("firedrill.yaml", 'setup: "', 'setup: "echo KEY=made >> .env && echo built > out.txt && ')
        .edit("firedrill.yaml", 'start: "', 'start: "grep KEY=made .env && grep hello .env && cat out.txt && ');
      expect(verdict(await project.report(["verify"], machine()))).toEqual(PASSED);
      expect([own.visits(), project.read(".env")]).toEqual([0, `DATABASE_URL=${own.url}\nGREETING=hello\n`]);
    });

    it("a file that setup makes", async () => {
      using own = await ownServer();
      const project = shopWith({ prelude: OVERRIDE, files: { "vault.txt": `DATABASE_URL=${own.url}\n` } }).edit(
        "firedrill.yaml",
        `(id int)'"`,
        `(id int)' && cp vault.txt .env"`,
      );
      expect(verdict(await project.report(["verify"], machine()))).toEqual(PASSED);
      expect(own.visits()).toBe(0);
    });

    it("the shell or a file, in a dependency's start command", async () => {
      using own = await ownServer();
      const tell = `${OVERRIDE} import { createServer } from "node:http";
createServer((_, response) => response.end(process.env.A_URL + " " + process.env.B_URL)).listen(process.env.PORT);`;
      const project = service("response.end(await (await fetch(process.env.UP)).text())", {
        config: `  env: { UP: "\${{ up.url }}" }
dependencies:
  db: { type: postgres, critical: false }
  up: { type: http, start: node tell.js }
rules: { unproven: "off" }`,
        files: {
          "tell.js": tell,
          ".env": `PORT=3000\nA_URL=${own.url}`,
          "a.drill.yaml": drill(
            "request: GET /, expect: { contains: ['postgres://withheld.invalid/withheld postgres://withheld.invalid/withheld'] }",
          ),
        },
      }).link("dotenv");
      expect(verdict(await project.report(["verify"], { ...machine(), B_URL: own.url }))).toEqual(PASSED);
    });
  });
});

describe.concurrent("an inherited variable", () => {
  it("is pointed at the private store, with a note", async () => {
    using own = await ownServer();
    const report = await shopWith({}).report(["verify"], { DIRECT_URL: own.url });
    expect(verdict(report)).toEqual(PASSED);
    expect(own.visits()).toBe(0);
    expect(notesOf(report)).toMatch(/^DIRECT_URL in your environment: .* replaced by that of db/);
  });

  it.skipIf(missing("postgres"))("takes psql to the private store, when it is one of libpq's", async () => {
    using own = await ownServer();
    const project = shopWith({}).edit("firedrill.yaml", /setup: .*/, "setup: psql -wc 'create table orders (id int)'");
    expect(verdict(await project.report(["verify"], { PGHOST: "localhost", PGPORT: `${own.port}` }))).toEqual(PASSED);
    expect(own.visits()).toBe(0);
  });

  it("is passed on purpose when service.env names it", async () => {
    using own = await ownServer();
    const project = shopWith({
      prelude: 'import { connect } from "node:net"; connect(new URL(process.env.REPORTS_URL).port).unref();',
      env: 'REPORTS_URL: "${{ env.REPORTS_URL }}"',
    });
    const report = await project.report(["verify"], { REPORTS_URL: own.url });
    expect([verdict(report), report.notes]).toEqual([PASSED, []]);
    expect(own.visits()).toBeGreaterThan(0);
  });
});

describe.concurrent("a Postgres client that is given no host", () => {
  const hostless = (prelude: string, env = "") =>
    shopWith({ prelude: `${prelude}\ndelete process.env.DATABASE_URL;`, env });

  it("does not fall back on this machine's server", async () => {
    using own = await ownServer();
    const report = await hostless(`pg.defaults.port = ${own.port};`).report(["verify"]);
    expect(own.visits()).toBe(0);
    expect(report.error?.log?.join()).toContain("withheld.invalid");
  });

  it("reaches the dependency by the port that service.env gives", async () => {
    const parts = ["port", "user", "password", "database"].map((it) => `PG${it.toUpperCase()}: "\${{ db.${it} }}"`);
    expect(verdict(await hostless("", parts.join()).report(["verify"]))).toEqual(PASSED);
  });

  it("reaches the dependency by the variables of a file that does not override", async () => {
    using own = await ownServer();
    const project = hostless('import "dotenv/config";').write({ ".env": `PGHOST=localhost\nPGPORT=${own.port}\n` });
    expect(verdict(await project.report(["verify"]))).toEqual(PASSED);
    expect(own.visits()).toBe(0);
  });
});

describe.concurrent.skipIf(missing("procfs"))("a connection to a withheld address", () => {
  const hardCoded = (port: number, when: string) =>
    `import { connect } from "node:net"; if (process.argv.join().includes(${JSON.stringify(when)})) await new Promise((done) => connect(${port}).on("close", done));`;

  it.each([
    ["create table", "The setup command"],
    ["server.js", "The service"],
    ["values (1)", "The command at firedrill.yaml:9"],
    ["values (2)", "The command at a.drill.yaml:5"],
  ])("ends the run, when the process that runs %s makes it", async (when, subject) => {
    using own = await ownServer();
    const project = shopWith({ prelude: hardCoded(own.port, when), files: { ".env": `\nDATABASE_URL=${own.url}` } });
    expect(await project.report(["verify"])).toMatchObject({
      exitCode: 2,
      findings: [],
      error: {
        file: ".env",
        line: 2,
        message: expect.stringContaining(
          `${subject} connected to localhost:${own.port}, the postgres server that DATABASE_URL names`,
        ),
      },
    });
  });

  it("ends the run however brief it is", async () => {
    using own = await ownServer();
    const project = shopWith({}).edit(
      "firedrill.yaml",
      'setup: "',
      `setup: "bash -c ': >/dev/tcp/127.0.0.1/${own.port}'; `,
    );
    expect(await project.report(["verify"], { DATABASE_URL: own.url })).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining(`localhost:${own.port}`) },
    });
  });

  it.each([
    ["holds", () => {}],
    ["closes at once", (socket) => socket.end()],
  ])("is not held against the run when a process beside it %s one after another", async (_, treat) => {
    using own = await ownServer();
    const timer = setInterval(() => {
      const socket = connect(own.port, "127.0.0.1", () => treat(socket)).on("error", () => {});
    }, 100);
    const report = await shopWith({}).report(["verify"], { DATABASE_URL: own.url });
    clearInterval(timer);
    expect(verdict(report)).toEqual(PASSED);
    expect(own.visits()).toBeGreaterThan(0);
  });
});

describe.concurrent("the report", () => {
  it("names a store that the config does not declare, which stays as it is", async () => {
    const project = service("response.end(fs.readFileSync('.env', 'utf8') + process.env.QUEUE)", {
      files: {
        ".env": "A=1\nREDIS_URL=redis://:hunter22@localhost:1/2\n",
        "a.drill.yaml": drill("request: GET /, expect: { contains: ['localhost:1/2', 'amqp://localhost:2'] }"),
      },
    });
    const report = await project.report(["verify"], { QUEUE: "amqp://localhost:2" });
    expect(verdict(report)).toEqual(PASSED);
    expect(report.notes).toEqual([
      { message: expect.stringMatching(/^QUEUE in your environment: NOT PROTECTED.*AMQP at localhost:2/) },
      { message: expect.stringMatching(/^REDIS_URL: NOT PROTECTED.*redis at localhost:1/), file: ".env", line: 2 },
    ]);
  });

  it("names such a store in a file that setup makes", async () => {
    const project = service("json({})", {
      config: "  setup: cp .env.example .env",
      files: { ".env.example": "REDIS_URL=redis://localhost:1\n", "a.drill.yaml": OK },
    });
    expect((await project.report(["verify"])).notes).toEqual([
      { message: expect.stringMatching(/^REDIS_URL: NOT PROTECTED/), file: ".env", line: 1 },
    ]);
  });

  it.skipIf(missing("namespaces"))("names a file that setup has left with the run's addresses", async () => {
    using own = await ownServer();
    const project = shopWith({ files: { ".env.example": `DATABASE_URL=${own.url}\n` } });
    const { notes } = await project
      .edit("firedrill.yaml", 'setup: "', 'setup: "cp .env.example .env && ')
      .report(["verify"]);
    expect(notes).toEqual([{ message: expect.stringContaining("addresses that end with this run"), file: ".env" }]);
  });

  it("names the addresses that it cannot read", async () => {
    const text =
      "TOKEN=encrypted:abc\nREPORTS_URL=encrypted:abc\nORDERS_HOST=op://dev/orders/host\nOWN_URL=encrypted:abc";
    const report = await shopWith({ env: "OWN_URL: x", files: { ".env": text } }).report(["verify"]);
    expect(notesOf(report)).toMatch(/^REPORTS_URL, ORDERS_HOST: NOT PROTECTED. The value is encrypted/m);
  });

  it("says when setup never came to a provided store", async () => {
    const project = service("json({})", {
      config: "  setup: 'true'\ndependencies:\n  db: { type: postgres, critical: false }",
      files: { "a.drill.yaml": OK },
    });
    expect(notesOf(await project.report(["verify"]))).toContain("`setup` never connected to db");
  });

  it("says nothing when setup came to the store by the address in a file", async () => {
    const project = service("json({})", {
      config:
        "  setup: node knock.cjs ${{ tmp }}/port\n  files: { port: port.tmpl }\ndependencies:\n  db: { type: postgres, critical: false }",
      files: {
        "a.drill.yaml": OK,
        "port.tmpl": "${{ db.port }}",
        "knock.cjs": 'require("net").connect(Number(require("fs").readFileSync(process.argv[2])), "127.0.0.1").end();',
      },
    });
    const report = await project.report(["verify"]);
    expect(report.scenarios.map(({ status }) => status)).toContain("passed");
    expect(notesOf(report)).not.toContain("never connected to db");
  });

  it("says nothing of an ordinary .env whose addresses service.env names", async () => {
    using own = await ownServer();
    const report = await shopWith({ files: { ".env": `DATABASE_URL=${own.url}` } }).report(["verify"]);
    expect(verdict(report)).toEqual(PASSED);
    expect(notesOf(report)).toMatch(/^$|^To hide the addresses.*$/);
  });
});

it("refuses before anything runs, where the files can be hidden in no way", async () => {
  using own = await ownServer();
  const project = shopWith({
    wrap: (command) => `touch ran; ${command}`,
    files: { ".env": `DATABASE_URL=${own.url}` },
  });
  mkdirSync(project.path("scratch"));
  const report = await project.report(["verify"], { ...withoutNamespaces(), TMPDIR: project.path("scratch") });
  expect(report).toMatchObject({
    exitCode: 2,
    error: { file: ".env", line: 1, message: expect.stringMatching(/Operation not permitted.*TMPDIR is inside it/) },
  });
  expect(existsSync(project.path("ran"))).toBe(false);
});
