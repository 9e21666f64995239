/** `data-leak`, `added-field` and `expect.absent`, on a service whose answer each test rewrites. */
import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { FILE_FORMATS } from "../../src/report/formats.js";
import { ENV } from "../guard/support/repository.js";
import { Sandbox, verdict } from "../support/cli.js";
import { missing } from "../support/needs.js";

const HASH = "9f86d081884c7d659a2feaa0c55ad015";
const DRILL = "users.drill.yaml";

const SERVER = `import { createServer } from "node:http";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", () => {});
await pool.query(\`CREATE TABLE users (id int PRIMARY KEY, name text, password_hash text, pwd text, api_keys bytea[]);
  INSERT INTO users VALUES (1, 'Ada', '${HASH}', 'admin', ARRAY['\\\\xfffe01020304050607080910'::bytea])\`);

createServer(async (request, response) => {
  const [user] = (await pool.query("SELECT * FROM users WHERE id = 1")).rows;
  /* FIRST */
  const body = { users: [{ id: user.id, name: user.name, /* MORE */ }] };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(process.env.PORT, "127.0.0.1");
`;

const STEPS = `version: 1
scenarios:
  - name: users
    steps:
      - request: GET /users
        recorded:
          status: 200
          headers: { content-type: application/json }
          json: { users: [{ id: 1, name: Ada }] }
`;

function project(provider: string, rules = "{}") {
  const config = `version: 1
service:
  start: node server.js
  env: { DATABASE_URL: "\${{ db.url }}" }
dependencies:
  db: { type: postgres, provider: ${provider}, critical: false, allowScans: users }
rules: ${rules}
`;
  return new Sandbox({ "firedrill.yaml": config, "server.js": SERVER, [DRILL]: STEPS }).link("pg");
}

const adding = (app: Sandbox, fields: string) => app.edit("server.js", "/* MORE */", `${fields}, /* MORE */`);
const withKey = (app: Sandbox, line: string) =>
  app.edit(DRILL, "        recorded:", `        ${line}\n        recorded:`);
const notesOf = ({ notes }) => notes.map(({ message }) => message).join("\n");

const LEAK = { exitCode: 1, rules: ["data-leak"] };
const PASS = { exitCode: 0, rules: [] };

describe.each(missing("postgres") ? ["embedded"] : ["local", "embedded"])("on a %s Postgres", (provider) => {
  it("a stored secret under an innocent name fails, and no format shows it", async () => {
    const app = adding(
      project(provider),
      'etag: "v1-" + user.password_hash, b: user.api_keys[0].toString("base64"), age: 3',
    );
    app.edit("server.js", "/* FIRST */", "console.log(user.password_hash);");
    const { code, stdout } = await app.run(["verify", ...FILE_FORMATS.flatMap(({ name }) => [`--${name}`, name])]);
    const report = JSON.parse(app.read("json-file"));
    expect({ ...verdict(report), code }).toEqual({ ...LEAK, code: 1 });
    expect(report.findings).toMatchObject([
      {
        message: "GET /users now also has $.users[*].etag, which holds a value of users.password_hash in db.",
        detail: ["Also $.users[*].b, which holds a value of users.api_keys in db."],
        line: 5,
      },
    ]);
    expect(notesOf(report)).toContain("GET /users now also has $.users[0].age. `firedrill record`");
    for (const text of [stdout, ...FILE_FORMATS.map(({ name }) => app.read(name))]) {
      expect(text).toMatch(/users\.password\\?_hash/);
      expect(text).not.toContain(HASH.slice(0, 12));
    }
  });

  it("honest fields are a note, a finding under added-field, and can be recorded", async () => {
    const app = adding(project(provider), 'has_password: true, role: "admin", next_page_token: "CiAKGjBpNDd2Nmp2"');
    const report = await app.report(["verify"]);
    expect(verdict(report)).toEqual(PASS);
    expect(notesOf(report)).toContain("now also has $.users[0].has_password");
    expect(notesOf(report)).not.toContain("could not be compared");

    app.edit("firedrill.yaml", "rules: {}", "rules: { added-field: error }");
    const strict = await app.report(["verify", "--sarif", "sarif"]);
    expect(verdict(strict)).toEqual({ exitCode: 1, rules: ["added-field"] });
    expect(notesOf(strict)).not.toContain("now also has");
    expect(JSON.parse(app.read("sarif")).runs[0].tool.driver.rules[0].defaultConfiguration).toEqual({ enabled: false });

    expect(await app.report(["record"])).toMatchObject({ exitCode: 0, written: [DRILL] });
    expect(verdict(await app.report(["verify"]))).toEqual(PASS);
  });

  it("a note says so if the service keeps the table locked, and names still count", async () => {
    const app = adding(project(provider), "password_hash: user.password_hash");
    app.edit(
      "server.js",
      "/* FIRST */",
      'await (await pool.connect()).on("error", () => {}).query("BEGIN; LOCK users");',
    );
    const report = await app.report(["verify"]);
    expect(report.findings).toMatchObject([
      { rule: "data-leak", message: expect.stringContaining("named as a secret") },
    ]);
    expect(notesOf(report)).toMatch(/could not be compared with all the secrets stored in db: .*(lock timeout|3s)/);
  });
});

describe.skipIf(missing("postgres"))("a secret", () => {
  it("is not recorded, even in a list that has grown large, until the step names it", async () => {
    const app = adding(project("local"), "etag: user.password_hash");
    app.edit("server.js", "JSON.stringify(body)", "JSON.stringify({ users: Array(3000).fill(body.users[0]) })");
    const failed = await app.report(["verify"]);
    expect(verdict(failed)).toEqual({ exitCode: 1, rules: ["data-leak", "mismatch"] });
    const refused = await app.report(["record"]);
    expect({ ...verdict(refused), written: refused.written }).toEqual({ ...LEAK, written: [] });
    expect(JSON.stringify([failed, refused])).not.toContain(HASH.slice(0, 12));
    expect(app.read(DRILL)).toBe(STEPS);

    withKey(app, 'capture: { etag: "$.users[0].etag" }');
    expect(await app.report(["record"])).toMatchObject({ exitCode: 0, written: [DRILL] });
  });

  it("is not hidden by ignore, and is a plain addition with the rule off", async () => {
    const ignoring = withKey(adding(project("local"), "etag: user.password_hash"), 'ignore: ["$..etag"]');
    expect(verdict(await ignoring.report(["verify"]))).toEqual(LEAK);
    const report = await adding(project("local", "{ data-leak: off }"), "etag: user.password_hash").report(["verify"]);
    expect(verdict(report)).toEqual(PASS);
    expect(notesOf(report)).toContain("now also has $.users[0].etag");
  });

  it("fails expect.absent, which does not show it", async () => {
    const app = withKey(project("local", "{ data-leak: off }"), "expect: { absent: [etag, header:X-Debug] }");
    expect(verdict(await app.report(["verify"]))).toEqual(PASS);
    const report = await adding(app, "etag: user.password_hash").report(["verify"]);
    expect(report.findings).toMatchObject([
      { rule: "mismatch", diff: ["- $.users[0].etag: (absent)", "+ $.users[0].etag: (present)"] },
    ]);
    expect(JSON.stringify(report)).not.toContain(HASH.slice(0, 12));
  });
});

it.each([
  ["user.password", "is not a JSONPath"],
  ["$.users[", "is not a JSONPath"],
  ["header:", "is not a JSONPath"],
  ["$", "the whole body"],
  ["$[?@.id=='${{ uuid }}']", "does not fill in names"],
  [[], "an empty list"],
])("absent: %j is refused with its line", async (entry, message) => {
  const app = withKey(project("embedded"), `expect: { absent: ${JSON.stringify(entry)} }`);
  expect(await app.report(["verify"])).toMatchObject({
    exitCode: 2,
    error: { file: DRILL, line: 6, message: expect.stringContaining(message) },
  });
});

describe.skipIf(missing("postgres", "git"))("under --base", () => {
  function branchOf(app: Sandbox) {
    app.write({ ".gitignore": "node_modules\n" });
    for (const command of ["init -b main", "add -A", "commit -m base", "switch -c feature"])
      execFileSync("git", command.split(" "), { cwd: app.root, env: ENV, stdio: "pipe" });
    return app;
  }
  const guarded = (app: Sandbox, digest?: string) =>
    app.report(["verify", "--base", "main", ...(digest ? ["--approve", digest] : [])]);
  const pinIt = (app: Sandbox) => app.edit(DRILL, " }] }", `, etag: ${HASH} }] }`);

  it.each([
    ["recording it", pinIt],
    ["capturing it", (app: Sandbox) => withKey(app, 'capture: { etag: "$.users[0].etag" }')],
    ["expecting it", (app: Sandbox) => withKey(app, 'expect: { json: { users: [{ etag: "${{ any.string }}" }] } }')],
  ])("%s takes a maintainer's approval", async (_, hide) => {
    const app = hide(adding(branchOf(project("local")), "etag: user.password_hash"));
    expect(verdict(await app.report(["verify"]))).toEqual(PASS);
    const report = await guarded(app);
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["data-leak", "weakened"] });
    expect(JSON.stringify(report)).not.toContain(HASH.slice(0, 12));
    expect(verdict(await guarded(app, report.digest))).toEqual(PASS);
  });

  it("the approval of another change to the step does not cover it", async () => {
    const app = branchOf(project("local")).edit("server.js", "'Ada'", "'Eve'").edit(DRILL, "Ada", "Eve");
    const { digest } = await guarded(app);
    expect(verdict(await guarded(app, digest))).toEqual(PASS);
    const report = await guarded(pinIt(adding(app, "etag: user.password_hash")), digest);
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["data-leak", "weakened"] });
    expect(verdict(await guarded(app, report.digest))).toEqual(PASS);
  });

  it("an honest field that is recorded passes, unless the base has added-field on", async () => {
    const honest = (rules: string) =>
      adding(branchOf(project("local", rules)), "age: 3").edit(DRILL, " }] }", ", age: 3 }] }");
    expect(verdict(await guarded(honest("{}")))).toEqual(PASS);
    const app = honest("{ added-field: error }");
    const report = await guarded(app);
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["added-field", "weakened"] });
    expect(verdict(await guarded(app, report.digest))).toEqual(PASS);
  });

  it("to remove an entry of absent, or to turn added-field off again, is a loosening", async () => {
    const app = branchOf(withKey(project("local", "{ added-field: warning }"), "expect: { absent: [a, b] }"));
    app.edit(DRILL, "[a, b]", "[b, c]").edit("firedrill.yaml", "{ added-field: warning }", "{}");
    expect((await guarded(app)).findings).toMatchObject([
      { message: "The rule added-field was turned down from warning to off." },
      { message: expect.stringContaining("expect absent was removed"), diff: ['- "a"'] },
    ]);
  });
});
