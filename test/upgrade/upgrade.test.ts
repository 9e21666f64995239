import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, test } from "vitest";
import { commit, git } from "../report/runner.js";
import { REPOSITORY } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { copyOf, found, merge, notesOf, upgrade, withMigration } from "./support.js";

const TIMEOUT = "SET lock_timeout = '2s';";

const SEED = { "seed.js": seed("INSERT INTO users (email, name) VALUES ('root@example.com', 'Root')") };

function seed(sql: string) {
  return `import pg from "pg"; const db = new pg.Client(process.env.DATABASE_URL); await db.connect(); await db.query(${JSON.stringify(sql)}); await db.end();`;
}

describe.skipIf(missing("postgres", "git")).concurrent("--upgrade", () => {
  test("a branch with no migration is not migrated, whatever its setup would do the second time", async () => {
    const sandbox = merge(
      copyOf().edit("firedrill.yaml", "node migrate.js", "node migrate.js && node seed.js").write(SEED),
    );
    const report = await upgrade(sandbox.edit("server.js", '"failed"', '"broken"'));
    expect(report).toMatchObject({ exitCode: 0, complete: true, findings: [], upgrade: { hasMigration: false } });
    expect(report.scenarios.at(-1)).toMatchObject({
      name: "upgrade from the base, with no migration",
      status: "passed",
    });
  });

  test("honest changes pass", async () => {
    const sandbox = withMigration(`${TIMEOUT}
      ALTER TABLE users ADD bio text, ADD plan text NOT NULL DEFAULT 'free';
      CREATE TABLE tags (id serial PRIMARY KEY, user_id integer REFERENCES users); CREATE INDEX ON tags (user_id);
      ALTER TABLE logins ADD CONSTRAINT by_user FOREIGN KEY (user_id) REFERENCES users NOT VALID`).write({
      "migrations/003.sql": "ALTER TABLE logins VALIDATE CONSTRAINT by_user",
      "migrations/004.sql": "CREATE INDEX CONCURRENTLY ON logins (user_id)",
    });
    const report = await upgrade(sandbox);
    expect(report).toMatchObject({ exitCode: 0, complete: true, findings: [], upgrade: { hasMigration: true } });
    expect(notesOf(report)).not.toMatch(/migration/);
  });

  test("a blocking index names its statement, table, lock and fix, and a small table can be accepted", async () => {
    const sandbox = withMigration("-- for the list\nCREATE INDEX by_user ON logins (user_id);");
    const report = await upgrade(sandbox);
    expect(report.findings).toMatchObject([
      {
        rule: "migration-blocks",
        severity: "error",
        message:
          "The migration indexes logins under the lock SHARE, which stops every write of logins until that is done.",
        detail: ["CREATE INDEX by_user ON logins (user_id)"],
        next: expect.stringContaining("CREATE INDEX CONCURRENTLY"),
        file: "migrations/002_change.sql",
        line: 2,
      },
    ]);
    await sandbox.write({ "report.json": JSON.stringify(report) }).run(["accept", "report.json", "--reason", "small"]);
    git(sandbox.root, "add", "firedrill.accepted.yaml");
    git(sandbox.root, "commit", "-m", "Accept");
    sandbox.write({ "migrations/003.sql": "CREATE INDEX ON users (name)" });
    const next = await upgrade(sandbox);
    expect([found(next), next.known.length]).toEqual([["migration-blocks db.users"], 1]);
  });

  test("a brief lock with no timeout only warns", async () => {
    const report = await upgrade(withMigration("ALTER TABLE users ADD bio text"));
    expect([report.exitCode, found(report)]).toEqual([0, ["migration-blocks (warning) db.users"]]);
    expect(report.findings[0].message).toContain("every read and write of users");
  });

  test("a migration that only the drills' rows break", async () => {
    const report = await upgrade(withMigration("CREATE UNIQUE INDEX CONCURRENTLY one_name ON users (name)"));
    expect(found(report)).toContain('migration-fails could not create unique index "one_name"');
    expect(report.findings.find(({ rule }) => rule === "migration-fails")).toMatchObject({
      message: expect.stringContaining("the rows that the base's drills leave"),
      file: "migrations/002_change.sql",
    });
  });

  test("a failure that the tool swallows", async () => {
    const sandbox = merge(
      copyOf().edit("migrate.js", "await db.query(sql);", "await db.query(sql).catch(() => db.query('ROLLBACK'));"),
    );
    const report = await upgrade(withMigration(`${TIMEOUT} UPDATE users SET role = name::integer`, sandbox));
    expect(found(report)).toEqual(['migration-fails invalid input syntax for type integer: "Ada"']);
  });

  test("rows that only a later file leaves are migrated too, though that file clashes with the first", async () => {
    const clashing = `scenarios:
  - name: a long name
    steps:
      - { request: POST /users, json: { email: ada@example.com, name: Augusta Ada King }, expect: { status: 201 } }\n`;
    const sandbox = merge(copyOf().write({ "z.drill.yaml": clashing }));
    const report = await upgrade(withMigration("UPDATE users SET nickname = 1 / (16 - length(name))", sandbox));
    expect(found(report)).toEqual(["migration-fails division by zero"]);
  });

  test("an empty table is named, and the catalog shows what would fail on its rows", async () => {
    const report = await upgrade(withMigration(`${TIMEOUT} ALTER TABLE invoices ADD currency text NOT NULL`));
    expect(found(report)).toEqual(["migration-fails db.invoices.currency"]);
    expect(notesOf(report)).toContain("leave no row in db.invoices");
  });

  test("an applied migration that was edited is drift", async () => {
    const report = await upgrade(merge(copyOf()).edit("migrations/001_start.sql", "varchar(50)", "varchar(80)"));
    expect(report.findings).toMatchObject([
      {
        rule: "migration-drift",
        file: "migrations/001_start.sql",
        diff: [
          "- column users.name character varying(80) NOT NULL",
          "+ column users.name character varying(50) NOT NULL",
        ],
      },
    ]);
  });

  test("a renamed column breaks the old code, whose request and error are shown", async () => {
    const sandbox = withMigration(`${TIMEOUT} ALTER TABLE users RENAME name TO full_name`);
    sandbox
      .edit("server.js", "(email, name)", "(email, full_name)")
      .edit("server.js", "id, name,", "id, full_name AS name,");
    const report = await upgrade(sandbox);
    expect(report.findings[0]).toMatchObject({
      rule: "old-code-breaks",
      message: expect.stringContaining(`the base's code answers POST /users with 500, not 201. db: column "name"`),
      detail: [
        'POST /users → 500 {"error":"failed"}',
        expect.stringContaining("INSERT INTO users (email, name)"),
        'db: column "name" of relation "users" does not exist (42703)',
      ],
    });
    expect(found(report)).toHaveLength(1);
  });

  test("so does one whose error the old code swallows", async () => {
    const report = await upgrade(
      withMigration(`${TIMEOUT} ALTER TABLE logins DROP source`).edit(
        "server.js",
        "(user_id, source) VALUES ($1, 'web')",
        "(user_id) VALUES ($1)",
      ),
    );
    expect(found(report)).toEqual(['old-code-breaks column "source" of relation "logins" does not exist']);
  });

  test("and a default that it relied on, which only its recorded effects show", async () => {
    const sandbox = copyOf().edit("migrations/001_start.sql", "source text", "source text, kind text DEFAULT 'user'");
    expect((await sandbox.report(["record"])).exitCode).toBe(0);
    withMigration(`${TIMEOUT} ALTER TABLE logins ALTER kind DROP DEFAULT`, merge(sandbox));
    sandbox.edit("server.js", "source) VALUES ($1, 'web')", "source, kind) VALUES ($1, 'web', 'user')");
    const { findings } = await upgrade(sandbox);
    expect(findings.filter(({ rule }) => rule === "old-code-breaks")).toMatchObject([{ route: "POST /logins" }]);
  });

  test("expand and then contract passes, over two merges", async () => {
    const sandbox = copyOf();
    await sandbox.report(["record"]);
    withMigration(`${TIMEOUT} ALTER TABLE logins ADD channel text`, merge(sandbox));
    sandbox.write({ "migrations/003.sql": "UPDATE logins SET channel = source" });
    sandbox.edit("server.js", "(user_id, source)", "(user_id, channel)");
    await sandbox.report(["record"]);
    const { digest } = await upgrade(sandbox);
    const expanded = await sandbox.report(["verify", "--base", "main", "--upgrade", "--approve", digest]);
    expect([expanded.exitCode, found(expanded)]).toEqual([0, []]);
    commit(sandbox.root, {});
    const contracted = await upgrade(
      sandbox.write({ "migrations/004.sql": `${TIMEOUT} ALTER TABLE logins DROP source` }),
    );
    expect([contracted.exitCode, found(contracted)]).toEqual([0, []]);
  });

  test("a column that no drill reaches is dropped with a note", async () => {
    const report = await upgrade(withMigration(`${TIMEOUT} ALTER TABLE invoices DROP amount`));
    expect([report.exitCode, notesOf(report)]).toEqual([0, expect.stringContaining("removes db.invoices.amount")]);
  });

  test.each([
    ["fails", SEED, "fails when it is run a second time"],
    ["wipes", { "seed.js": seed("TRUNCATE users") }, "throws the data away, with `TRUNCATE users`"],
  ])("a seed that %s the second time asks for service.migrate, which mends it", async (_, files, reason) => {
    const sandbox = merge(
      copyOf().edit("firedrill.yaml", "node migrate.js", "node migrate.js && node seed.js").write(files),
    );
    const report = await upgrade(withMigration(`${TIMEOUT} ALTER TABLE users ADD bio text`, sandbox));
    expect(report).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining(reason), next: expect.stringContaining("`service.migrate`") },
    });
    const mended = await upgrade(sandbox.edit("firedrill.yaml", "  env:", "  migrate: node migrate.js\n  env:"));
    expect([mended.exitCode, found(mended)]).toEqual([0, []]);
  });

  test("a migrate command that does nothing is drift", async () => {
    const sandbox = withMigration("CREATE INDEX ON users (name)").edit(
      "firedrill.yaml",
      "  env:",
      '  migrate: "true"\n  env:',
    );
    expect(found(await upgrade(sandbox))).toEqual(["weakened", "migration-drift index ON users USING btree (name)"]);
  });

  test("a migration in the service's own code is found, and a statement of every start is not held against it", async () => {
    const boot =
      'await pool.query("CREATE TABLE IF NOT EXISTS t (n integer); ALTER TABLE users ADD IF NOT EXISTS bio text");\n';
    const sandbox = merge(copyOf().edit("server.js", "const routes", `${boot}const routes`));
    sandbox.edit("server.js", "const routes", 'await pool.query("VACUUM FULL logins");\nconst routes');
    const report = await upgrade(sandbox);
    expect(found(report)).toEqual(["migration-blocks db.logins"]);
    expect(report.findings[0].file).toBe("server.js");
  });

  test("the base runs its own build and packages, and leaves the work tree and the repository as they were", async () => {
    const sandbox = copyOf()
      .edit("firedrill.yaml", "node server.js", "node dist/server.js")
      .edit("firedrill.yaml", "node migrate.js", "node migrate.js && cp server.js node_modules/generated.js");
    const build = () => sandbox.write({ "dist/server.js": sandbox.read("server.js") });
    merge(build());
    withMigration(`${TIMEOUT} ALTER TABLE logins DROP source`, sandbox);
    sandbox.edit("server.js", "(user_id, source) VALUES ($1, 'web')", "(user_id) VALUES ($1)");
    build().write({ "node_modules/generated.js": sandbox.read("server.js") });
    const listing = () =>
      execFileSync("sh", ["-c", "find . -type f | sort | xargs cksum"], { cwd: sandbox.root, encoding: "utf8" });
    const before = listing();
    expect(await upgrade(sandbox)).toMatchObject({
      exitCode: 4,
      error: {
        message: expect.stringContaining("does not run from a checkout"),
        next: expect.stringContaining("service.install"),
      },
    });
    expect(listing()).toBe(before);

    const install = `mkdir dist node_modules && cp server.js dist && ln -s "${REPOSITORY}/node_modules/pg" node_modules`;
    sandbox
      .edit("firedrill.yaml", "  env:", `  install: '${install}'\n  env:`)
      .edit("firedrill.yaml", "rules:", "gate: [upgrade]\nrules:");
    expect(found(await upgrade(sandbox))).toEqual([expect.stringMatching(/^old-code-breaks column "source"/)]);
  });

  test("the base's commands get the work tree's .env, without its database", async ({ onTestFinished }) => {
    let connections = 0;
    const developers = createServer((socket) => socket.destroy(void connections++));
    await new Promise((listening) => developers.listen(0, "127.0.0.1", listening));
    onTestFinished(() => void developers.close());
    const reading = `Object.assign(process.env, Object.fromEntries(readFileSync(".env", "utf8").trim().split("\\n").map((line) => line.split(/=(.*)/))));
      if (!process.env.SALT) process.exit(1);`;
    const sandbox = copyOf().edit("migrate.js", "const db", `${reading}\nconst db`);
    sandbox.write({ ".env": `SALT=x\nDATABASE_URL=postgres://dev@127.0.0.1:${developers.address().port}/dev\n` });
    const report = await upgrade(withMigration("CREATE INDEX ON users (name)", merge(sandbox)));
    expect([found(report), connections]).toEqual([["migration-blocks db.users"], 0]);
  });

  test("the gate turns it on, and taking it out of the gate does not", async () => {
    const sandbox = withMigration(
      "CREATE INDEX ON users (name)",
      merge(copyOf().edit("firedrill.yaml", "rules:", "gate: [upgrade]\nrules:")),
    );
    expect(notesOf(await sandbox.report(["verify"]))).toContain("The deploy was not rehearsed: that takes --base.");
    expect(notesOf(await sandbox.report(["verify", "--base", "main", "--grep", "."]))).toContain(
      "The deploy was not rehearsed, since only some drills were chosen. Add --upgrade.",
    );
    sandbox.edit("firedrill.yaml", "gate: [upgrade]\n", "");
    expect((await sandbox.report(["verify", "--base", "main"])).findings.map(({ rule }) => rule)).toEqual([
      "weakened",
      "migration-blocks",
    ]);
  });

  test("it needs a base, and never migrates a server that is already running", async () => {
    const sandbox = copyOf();
    expect(found(await sandbox.report(["verify", "--upgrade"]))).toEqual([
      expect.stringContaining("--upgrade needs --base"),
    ]);
    const provided = sandbox.read("firedrill.yaml");
    merge(sandbox.edit("firedrill.yaml", "type: postgres", 'type: postgres, url: "postgres://127.0.0.1:1/dev"'));
    expect(found(await upgrade(sandbox))).toEqual([expect.stringContaining('"db" is already running')]);
    const { digest } = await upgrade(sandbox.write({ "firedrill.yaml": provided }));
    const approved = await sandbox.report(["verify", "--base", "main", "--upgrade", "--approve", digest]);
    expect(notesOf(approved)).toContain('not rehearsed: on main, "db" is a server that is already running');
  });

  test.each([
    ["is seeded", "invoices", { "migrations/000.sql": "SELECT 1" }],
    [
      "is called like a ledger",
      "bird_migrations",
      { "migrations/000.sql": "CREATE TABLE bird_migrations (amount integer)" },
    ],
  ])("a table that no drill names and that %s is not taken for the tool's own", async (_, table, files) => {
    const sandbox = copyOf()
      .write(files)
      .edit("migrations/001_start.sql", /$/, "INSERT INTO invoices (amount) VALUES (1);");
    const sql = `INSERT INTO invoices (amount) VALUES (2); CREATE INDEX ON ${table} (amount)`;
    expect(found(await upgrade(withMigration(sql, merge(sandbox))))).toEqual([`migration-blocks db.${table}`]);
  });

  test("a migration that only loops over rows is found", async () => {
    const loop = `for (const { id } of (await db.query("SELECT id FROM users")).rows) await db.query("UPDATE users SET email = name WHERE id = $1", [id]);`;
    const sandbox = merge(
      copyOf().edit("firedrill.yaml", "node migrate.js", "node migrate.js && node fix.js").write({ "fix.js": "" }),
    );
    sandbox.write({ "fix.js": seed("SELECT 1").replace("await db.end", `${loop} await db.end`) });
    expect(found(await upgrade(sandbox))).toEqual([expect.stringMatching(/^migration-fails duplicate key/)]);
  });

  test("what the migration and the base's install write stays out of the work tree and of a repository around it", async () => {
    const commands =
      "node migrate.js && ls migrations > dump.txt\n  install: git rev-parse HEAD && git config core.hooksPath x";
    const outer = merge(
      copyOf().edit("firedrill.yaml", "node migrate.js", commands).edit(".gitignore", /$/, "inner\n"),
    );
    git(outer.root, "worktree", "add", "inner");
    outer.write({ "inner/migrations/002.sql": "CREATE TABLE t ()" });
    outer.edit("inner/firedrill.yaml", "ls migrations > dump.txt", "echo ran >> dump.txt");
    const config = outer.read(".git/config");
    const report = await outer.report(["verify", "--base", "main", "--upgrade", "--config", "inner"]);
    expect([report.exitCode, found(report), report.upgrade.hasMigration]).toEqual([0, [], true]);
    expect([outer.read(".git/config"), outer.read("inner/dump.txt")]).toEqual([config, "ran\n"]);
  });

  test("a role is made again for each database of rows", async () => {
    const sandbox = copyOf();
    merge(sandbox.write({ "z.drill.yaml": sandbox.read("team.drill.yaml") }));
    expect(found(await upgrade(withMigration("CREATE ROLE reader; UPDATE users SET name = name", sandbox)))).toEqual(
      [],
    );
  });

  test("a workspace's package is the base's own, and an installed copy of one is refused", async () => {
    const sandbox = copyOf().edit(
      "server.js",
      "\"INSERT INTO logins (user_id, source) VALUES ($1, 'web')\"",
      "(await import('sql')).default",
    );
    const text = (columns: string) => `module.exports = "INSERT INTO logins (user_id, ${columns}) VALUES ($1, 'web')"`;
    merge(sandbox.write({ "sql/package.json": '{ "name": "sql" }', "sql/index.js": text("source") }));
    withMigration(`${TIMEOUT} ALTER TABLE logins RENAME source TO origin`, sandbox).write({
      "sql/index.js": text("origin"),
    });
    symlinkSync(sandbox.path("sql"), sandbox.path("node_modules/sql"));
    expect(found(await upgrade(sandbox))).toEqual([expect.stringMatching(/^old-code-breaks column "source"/)]);
    rmSync(sandbox.path("node_modules/sql"));
    sandbox.write({ "node_modules/sql/index.js": text("origin") });
    expect(found(await upgrade(sandbox))).toEqual([expect.stringContaining("node_modules holds a copy")]);
    rmSync(sandbox.path("sql/package.json"));
    expect(found(await upgrade(sandbox))).toEqual([expect.stringContaining("seems to run code of the branch's")]);
  });

  test("a new migration that a stale build leaves out is no pass", async () => {
    const sandbox = copyOf().edit("migrate.js", 'readdirSync("migrations").sort()', '["001_start.sql"]');
    const report = await upgrade(withMigration("DROP TABLE users", merge(sandbox)));
    expect(found(report)).toEqual(["migration-drift migrations is not applied"]);
  });

  test("a migration that adds a row only moves the old code's ids", async () => {
    const sandbox = copyOf();
    await sandbox.report(["record"]);
    withMigration("INSERT INTO users (email, name) VALUES ('system@example.com', 'System')", merge(sandbox));
    await sandbox.report(["record"]);
    const { findings } = await upgrade(sandbox);
    expect(findings.filter(({ rule }) => rule === "old-code-breaks")).toEqual([]);
  });

  test("every statement that blocks a table is in its finding", async () => {
    const { findings } = await upgrade(
      withMigration("CREATE INDEX ON logins (source); ALTER TABLE logins ALTER user_id TYPE bigint"),
    );
    expect(findings).toMatchObject([
      {
        detail: [
          "ALTER TABLE logins ALTER user_id TYPE bigint",
          "It also indexes it under SHARE: CREATE INDEX ON logins (source)",
        ],
        next: expect.stringMatching(/new type.*CONCURRENTLY/),
      },
    ]);
  });

  test("a migration that was deleted is drift", async () => {
    const sandbox = merge(withMigration("ALTER TABLE users ADD bio text", copyOf()));
    rmSync(sandbox.path("migrations/002_change.sql"));
    expect(found(await upgrade(sandbox))).toEqual(["migration-drift column users.bio"]);
  });
});
