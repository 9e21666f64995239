/** The query check from end to end, on copies of `examples/accounts`. */

import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { record, verify } from "../../src/index.js";
import { folderWith } from "../support/folder.js";
import { missing } from "../support/needs.js";

const DRILL = "accounts.drill.yaml";

function example() {
  const root = folderWith();
  cpSync("examples/accounts", root, { recursive: true });
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  const read = (file: string) => readFileSync(join(root, file), "utf8");
  const write = (file: string, text: string) => writeFileSync(join(root, file), text);
  const options = { config: join(root, "firedrill.yaml") };
  return {
    read,
    write,
    edit(file: string, from: string | RegExp, to: string) {
      expect(read(file)).toMatch(from);
      write(file, read(file).replace(from, to));
    },
    /** Replaces the drills by one step that has no recording. */
    step(request: string, expectation: string) {
      write(
        DRILL,
        `version: 1\nscenarios:\n  - name: one\n    steps:\n      - request: ${request}\n        expect: ${expectation}\n`,
      );
    },
    verify: () => verify(options),
    record: () => record(options),
  };
}

type Example = ReturnType<typeof example>;

function lowerEmail(app: Example) {
  app.edit("accounts.js", "{ eq }", "{ eq, sql }");
  app.edit("accounts.js", "eq(accounts.email, email)", "eq(sql`lower(${accounts.email})`, email)");
}

describe.skipIf(missing("postgres"))("examples/accounts", () => {
  it("passes, and recording it again changes nothing", async () => {
    const app = example();
    expect(await app.verify()).toMatchObject({ exitCode: 0, findings: [] });
    expect(await app.record()).toMatchObject({ exitCode: 0, findings: [], written: [] });
    const [documented] = /- \{ indexed: .*/.exec(readFileSync("docs/queries.md", "utf8"));
    expect(app.read(DRILL)).toContain(documented);
  });

  it.each(["local", "embedded"])("fails when a migration drops an index: %s", async (provider) => {
    const app = example();
    app.edit("firedrill.yaml", "type: postgres", `type: postgres\n    provider: ${provider}`);
    app.write("migrations/0003_tidy.sql", "DROP INDEX projects_account;");
    expect(await app.verify()).toMatchObject({
      exitCode: 1,
      findings: [
        {
          rule: "unindexed-query",
          severity: "error",
          message: "GET /accounts?email=ada@example.com no longer has a usable index on public.projects.",
          detail: [
            expect.stringContaining('where "projects"."account_id" = $1'),
            "Indexes on public.projects:",
            "  CREATE UNIQUE INDEX projects_pkey ON public.projects USING btree (id)",
          ],
          next: expect.stringContaining("CREATE INDEX ON public.projects (account_id, name);"),
          file: DRILL,
          line: 5,
        },
      ],
    });
  });

  it("fails when the query stops fitting its index, and passes with the index that it suggests", async () => {
    const app = example();
    lowerEmail(app);
    const { exitCode, findings } = await app.verify();
    expect({ exitCode, findings }).toMatchObject({
      exitCode: 1,
      findings: [{ rule: "unindexed-query", severity: "error", next: expect.stringContaining("(lower(email));") }],
    });
    app.write("migrations/0003_lower.sql", /CREATE INDEX.*/.exec(findings[0].next)[0]);
    expect(await app.verify()).toMatchObject({ exitCode: 0, findings: [] });
  });

  it("fails a scan under `queries: indexed`, which is only a warning without", async () => {
    const app = example();
    app.edit("firedrill.yaml", /allowScans.*/, "");
    app.step("GET /plans", "{ status: 200 }");
    const message = "GET /plans has no usable index on public.plans.";
    expect(await app.verify()).toMatchObject({ exitCode: 0, findings: [{ severity: "warning", message }] });
    app.step("GET /plans", "{ status: 200, queries: indexed }");
    expect(await app.verify()).toMatchObject({ exitCode: 1, findings: [{ severity: "error", message }] });
  });

  it("does not take a reworded scan for a lost index", async () => {
    const app = example();
    app.step("GET /accounts?email=ada@example.com", "{ status: 200 }");
    app.write("migrations/0003_tidy.sql", "DROP INDEX projects_account;");
    expect(await app.record()).toMatchObject({ exitCode: 0, written: [DRILL] });
    app.edit("accounts.js", ".orderBy(projects.name)", ".orderBy(projects.name, projects.id)");
    expect(await app.verify()).toMatchObject({ exitCode: 0, findings: [{ severity: "warning" }] });
  });

  it("notes a filter column that is dropped, and not a column that is no longer selected", async () => {
    const app = example();
    app.edit("accounts.js", "db.select().from(projects)", "db.select({ name: projects.name }).from(projects)");
    expect(await app.verify()).toMatchObject({ exitCode: 0, findings: [], notes: [] });
    expect(await app.record()).toMatchObject({ exitCode: 0, written: [] });
    app.edit("accounts.js", ".where(eq(accounts.email, email))", ".limit(1)");
    const message =
      "GET /accounts?email=ada@example.com no longer filters accounts by email; it now limits its query on accounts.";
    expect(await app.verify()).toMatchObject({ exitCode: 0, notes: [{ message, file: DRILL, line: 5 }] });
  });

  it("warns of a query for each row", async () => {
    const app = example();
    const loop = "for (let id = 1; id <= 6; id++) await db.select().from(projects).where(eq(projects.id, id));";
    app.edit("accounts.js", "const owned", `${loop}\nconst owned`);
    expect(await app.verify()).toMatchObject({
      exitCode: 0,
      findings: [{ severity: "warning", message: expect.stringContaining("the same query 6 times (N+1)") }],
    });
  });

  it("does not pass `queries: indexed` in silence with no query, or at all with one that cannot be planned", async () => {
    const app = example();
    app.step("GET /health/ready", "{ status: 200, queries: indexed }");
    expect((await app.verify()).findings).toMatchObject([{ message: expect.stringContaining("proves nothing") }]);
    const temporary = 'await db.execute("create temp table if not exists mine (); select * from mine");';
    app.edit("accounts.js", "const owned", `${temporary}\nconst owned`);
    app.step("GET /accounts?email=ada@example.com", "{ status: 200, queries: indexed }");
    expect(await app.verify()).toMatchObject({
      exitCode: 4,
      error: { message: expect.stringContaining('relation "mine" does not exist'), line: 5 },
    });
  });

  it("keeps a poller's scans out of recordings and verdicts, and still catches a request's", async () => {
    const app = example();
    const recorded = app.read(DRILL);
    const poller = 'setInterval(() => db.select().from(projects).where(eq(projects.name, "due")).catch(() => {}), 10);';
    app.edit("accounts.js", "/** @typedef", `${poller}\n/** @typedef`);
    // Each request lasts long enough for the poller to fall inside it.
    app.edit(
      "server.js",
      "  response.writeHead",
      "await new Promise((done) => setTimeout(done, 80));\nresponse.writeHead",
    );
    expect(await app.verify()).toMatchObject({ exitCode: 0, findings: [] });
    expect(await app.record()).toMatchObject({ exitCode: 0, findings: [] });
    expect(app.read(DRILL)).toBe(recorded);
    lowerEmail(app);
    expect((await app.verify()).findings).toMatchObject([{ message: expect.stringContaining("public.accounts") }]);
  });

  /** Has the service run `query` all the time, and each request last long enough to meet it. */
  function poll(app: Example, query: string) {
    app.edit("accounts.js", "/** @typedef", `setInterval(() => ${query}.catch(() => {}), 10);\n/** @typedef`);
    app.edit(
      "server.js",
      "  response.writeHead",
      "await new Promise((done) => setTimeout(done, 80));\nresponse.writeHead",
    );
  }

  it("does not take a poller's scan for the pinned query whose line it shares", async () => {
    const app = example();
    poll(app, `db.execute("select id from accounts where email like '%@old'")`);
    expect(await app.verify()).toMatchObject({ exitCode: 0, findings: [], notes: [] });
    expect(await app.record()).toMatchObject({ exitCode: 0, findings: [], written: [] });
    lowerEmail(app);
    expect((await app.verify()).findings).toMatchObject([
      { severity: "error", detail: expect.arrayContaining([expect.stringContaining('lower("accounts"."email")')]) },
    ]);
  });

  it("still checks a pinned query that a poller sends too", async () => {
    const app = example();
    poll(app, "db.select().from(projects).where(eq(projects.accountId, 1)).orderBy(projects.name)");
    expect(await app.record()).toMatchObject({ exitCode: 0, written: [] });
    app.write("migrations/0003_tidy.sql", "DROP INDEX projects_account;");
    const errors = (await app.verify()).findings.filter(({ severity }) => severity === "error");
    expect(errors).toMatchObject([{ message: expect.stringContaining("no longer has a usable index"), line: 5 }]);
  });

  describe("with a scan that the first request queues, and that runs during the second", () => {
    const SCAN = 'db.select().from(projects).where(eq(projects.name, "due"))';

    function queueing(inSecondRequest: string) {
      const app = example();
      const job = `setTimeout(() => ${SCAN}.catch(() => {}), 700);`;
      app.edit("accounts.js", "  if (!account) return", `${job}\n$&`);
      const slow = `if (account) { await new Promise((done) => setTimeout(done, 2000)); ${inSecondRequest} }`;
      app.edit("accounts.js", "  return account ?", `${slow}\n$&`);
      return app;
    }

    it("blames neither", async () => {
      expect(await queueing("").verify()).toMatchObject({ exitCode: 0, findings: [] });
    });

    it.each([
      ["the same scan", `await ${SCAN};`, "public.projects"],
      ["another scan", `await db.execute("select id from accounts where email like '%@old'");`, "public.accounts"],
    ])("still fails the second if it sends %s", async (_, query, table) => {
      expect((await queueing(query).verify()).findings).toMatchObject([
        { severity: "error", message: `POST /accounts no longer has a usable index on ${table}.` },
      ]);
    });

    it("still fails a scan that the second sends only in haste, and that nothing else has sent", async () => {
      const app = example();
      app.edit("accounts.js", "  if (!account) return", "globalThis.askedAt = Date.now();\n$&");
      app.edit("accounts.js", "  return account ?", `if (account && Date.now() - askedAt < 2900) await ${SCAN};\n$&`);
      expect((await app.verify()).findings).toMatchObject([{ rule: "unindexed-query", severity: "error" }]);
    });

    const IN_HASTE = `if (account && Date.now() - askedAt < 2900) await ${SCAN};`;
    const SECOND_FAILS = [{ severity: "error", message: expect.stringMatching(/^POST .* on public.projects/) }];

    it("still fails a scan in haste whose shape the first request sends itself", async () => {
      const app = example();
      app.edit("accounts.js", "  if (!account) return", `await ${SCAN};\n$&`);
      expect(await app.record()).toMatchObject({ exitCode: 0, written: [DRILL] });
      app.edit("accounts.js", "  if (!account) return", "globalThis.askedAt = Date.now();\n$&");
      app.edit("accounts.js", "  return account ?", `${IN_HASTE}\n$&`);
      const { findings } = await app.verify();
      expect(findings.filter(({ severity }) => severity === "error")).toMatchObject(SECOND_FAILS);
    });

    it("still fails a scan in haste beside the job's own", async () => {
      const app = queueing("");
      app.edit("accounts.js", "  if (!account) return", "globalThis.askedAt = Date.now();\n$&");
      app.edit("accounts.js", "if (account) {", `${IN_HASTE}\n$&`);
      expect((await app.verify()).findings).toMatchObject(SECOND_FAILS);
    });

    it("does not pin the job's scan on the second", async () => {
      expect(await queueing("").record()).toMatchObject({ exitCode: 0, findings: [], written: [] });
    });
  });
});
