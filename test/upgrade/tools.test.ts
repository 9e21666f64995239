/** Real migration tools, each with an honest migration and harmful ones. */
import { describe, expect, test } from "vitest";
import { Sandbox } from "../support/cli.js";
import { missing, pythonWith } from "../support/needs.js";
import { copyOf, found, merge, notesOf, upgrade } from "./support.js";

const BRIEF = "migration-blocks (warning) db.users";

describe.skipIf(missing("postgres", "git")).concurrent("Knex, as the service starts", () => {
  const migration = (body: string) => `export const up = (knex) => ${body};\nexport const down = () => {};\n`;
  function changed(body: string) {
    const sandbox = copyOf().link("knex").edit("firedrill.yaml", "  setup: node migrate.js\n", "");
    const start = `import knex from "knex";
      await knex({ client: "pg", connection: process.env.DATABASE_URL }).migrate.latest({ directory: "steps" });\n`;
    sandbox.edit("server.js", "const routes", `${start}const routes`);
    sandbox.write({ "steps/1.js": migration(`knex.raw(${JSON.stringify(sandbox.read("migrations/001_start.sql"))})`) });
    return merge(sandbox).write({ "steps/2.js": migration(`knex.schema.alterTable("users", (table) => { ${body} })`) });
  }

  test("a nullable column passes, and Knex's refusal to start after a rollback warns", async () => {
    const report = await upgrade(changed('table.text("bio")'));
    expect([report.exitCode, found(report)]).toEqual([0, [BRIEF, "old-code-breaks (warning) its start"]]);
    expect(report.findings[1].detail.join("\n")).toContain("migration directory is corrupt");
  });

  test("a renamed column breaks the old code that is still running", async () => {
    const sandbox = changed('table.renameColumn("role", "rank")').edit("server.js", "name, role", "name, rank AS role");
    expect(found(await upgrade(sandbox))).toContain('old-code-breaks column "role" does not exist');
  });

  test("a required column stops the start", async () => {
    const report = await upgrade(changed('table.text("nickname").notNullable().defaultTo("").alter()'));
    expect(found(report)).toContain('migration-fails column "nickname" of relation "users" contains null values');
  });
});

describe.skipIf(missing("postgres", "git")).concurrent("Drizzle", () => {
  const journal = (...tags: string[]) =>
    JSON.stringify({ entries: tags.map((tag, idx) => ({ idx, tag, when: idx + 1, breakpoints: true })) });
  function changed(...statements: string[]) {
    const sandbox = copyOf().link("drizzle-orm");
    sandbox.write({
      "migrate.js": `import { drizzle } from "drizzle-orm/node-postgres";
        import { migrate } from "drizzle-orm/node-postgres/migrator";
        const db = drizzle(process.env.DATABASE_URL);
        await migrate(db, { migrationsFolder: "migrations" });
        await db.$client.end();`,
      "migrations/meta/_journal.json": journal("001_start"),
    });
    return merge(sandbox).write({
      "migrations/002.sql": statements.join(";--> statement-breakpoint\n"),
      "migrations/meta/_journal.json": journal("001_start", "002"),
    });
  }

  test("a new table with its key and index passes", async () => {
    const report = await upgrade(
      changed(
        'CREATE TABLE "tags" ("id" serial PRIMARY KEY NOT NULL, "user_id" integer)',
        'ALTER TABLE "tags" ADD CONSTRAINT "fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id")',
        'CREATE INDEX "by_user" ON "tags" USING btree ("user_id")',
      ),
    );
    expect([report.exitCode, found(report)]).toEqual([0, [BRIEF]]);
  });

  test("another type rewrites the table", async () => {
    const report = await upgrade(changed('ALTER TABLE "logins" ALTER COLUMN "user_id" SET DATA TYPE bigint'));
    expect(report.findings).toMatchObject([
      { rule: "migration-blocks", message: expect.stringContaining("rewrites logins") },
    ]);
  });
});

describe.skipIf(missing("postgres", "git", "django")).concurrent("Django", () => {
  const migration = (after: string, operation: string) => `from django.db import migrations, models
class Migration(migrations.Migration):
    dependencies = [${after}]
    operations = [${operation}]\n`;
  const FILES = {
    ".gitignore": "__pycache__\n",
    "settings.py": `import os
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, INSTALLED_APPS = "x", ["*"], "urls", ["books"]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", **{key: os.environ["DB_" + key] for key in ("NAME", "USER", "PASSWORD", "HOST", "PORT")}}}\n`,
    "urls.py": `from django.http import JsonResponse
from django.urls import path
from books.models import Book
urlpatterns = [path("books", lambda request: JsonResponse({"title": Book.objects.create(title="Emma").title}, status=201))]\n`,
    "books/__init__.py": "",
    "books/models.py": "from django.db import models\nclass Book(models.Model):\n    title = models.TextField()\n",
    "books/migrations/__init__.py": "",
    "books/migrations/0001_initial.py": migration(
      "",
      'migrations.CreateModel("Book", [("id", models.AutoField(primary_key=True)), ("title", models.TextField())])',
    ),
    "books.drill.yaml":
      "scenarios:\n  - name: a book\n    steps:\n      - { request: POST /books, expect: { status: 201 } }\n",
  };
  function withField(field: string) {
    const python = pythonWith("django, psycopg2");
    const env = Object.entries({ NAME: "database", USER: "user", PASSWORD: "password", HOST: "host", PORT: "port" });
    const service = {
      start: `${python} -m django runserver --noreload $PORT`,
      setup: `${python} -m django migrate`,
      env: {
        DJANGO_SETTINGS_MODULE: "settings",
        ...Object.fromEntries(env.map(([key, name]) => [`DB_${key}`, `\${{ db.${name} }}`])),
      },
    };
    const config = { service, dependencies: { db: { type: "postgres" } }, rules: { unproven: "off" } };
    return merge(new Sandbox({ ...FILES, "firedrill.yaml": JSON.stringify(config) })).write({
      "books/models.py": `${FILES["books/models.py"]}    year = ${field}\n`,
      "books/migrations/0002_year.py": migration(
        '("books", "0001_initial")',
        `migrations.AddField("book", "year", ${field})`,
      ),
    });
  }

  test.each([
    ["null=True", ["migration-blocks (warning) db.books_book"]],
    ["null=True, db_index=True", ["migration-blocks db.books_book"]],
    // Django drops the default once it has filled the rows, so the old code's INSERT lacks a value.
    [
      "default=0",
      [
        "migration-blocks (warning) db.books_book",
        expect.stringMatching(/^old-code-breaks null value in column "year"/),
      ],
    ],
  ])("a field with %s", async (options, findings) => {
    const report = await upgrade(withField(`models.IntegerField(${options})`));
    expect(found(report)).toEqual(findings);
    expect(report.findings[0].file).toBe("books/migrations/0002_year.py");
  });
});

describe.skipIf(missing("mysql", "git"))("MySQL", () => {
  test("gets all but its locks, and says so", async () => {
    const server = (column: string) => `import { createServer } from "node:http";
      import mysql from "mysql2/promise";
      const pool = mysql.createPool(process.env.DATABASE_URL);
      await pool.query("CREATE TABLE IF NOT EXISTS notes (title text, size ${column === "title" ? "int" : "bigint"})");
      ${column === "title" ? "" : 'await pool.query("ALTER TABLE notes CHANGE IF EXISTS title heading text");'}
      createServer((_, response) =>
        pool.query("INSERT INTO notes (${column}) VALUES ('a')").then(() => 201, () => 500).then((status) => response.writeHead(status).end()),
      ).listen(process.env.PORT);`;
    const sandbox = new Sandbox({
      "server.js": server("title"),
      "firedrill.yaml":
        'service: { start: node server.js, env: { DATABASE_URL: "${{ db.url }}" } }\ndependencies: { db: { type: mysql } }\nrules: { unproven: off }',
      "a.drill.yaml":
        "scenarios:\n  - name: a note\n    steps:\n      - { request: POST /notes, expect: { status: 201 } }\n",
    }).link("mysql2");
    const report = await upgrade(merge(sandbox).write({ "server.js": server("heading") }));
    expect(found(report)).toEqual([
      "migration-drift column notes.size",
      expect.stringMatching(/^old-code-breaks Unknown column 'title'/),
    ]);
    expect(notesOf(report)).toContain("The migration's locks on db were not watched");
    expect(report.complete).toBe(false);
  });
});
