import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Sandbox, verdict } from "../support/cli.js";

const SERVER = `import "dotenv/config";
import express from "express";
import pg from "pg";
const { DB_HOST: host, DB_PORT: port, DB_USER: user, DB_PASSWORD: password, DB_NAME: database } = process.env;
const pool = new pg.Pool({ host, port, user, password, database }).on("error", () => {});
if (process.argv[2] === "migrate") {
  await pool.query("create table orders (id int)");
  process.exit();
}
const app = express();
app.get("/health", async (request, response) => {
  const up = await pool.query("select 1").then(() => true, () => false);
  response.status(up ? 200 : 503).json({ database: up ? "up" : "down" });
});
app.get("/orders", async (request, response) => response.json((await pool.query("select * from orders")).rows));
app.listen(process.env.PORT);`;

function expressProject() {
  return new Sandbox({
    "package.json": JSON.stringify({
      type: "module",
      scripts: { start: "node src/server.js", migrate: "node src/server.js migrate" },
      dependencies: { dotenv: "*", express: "*", pg: "*" },
    }),
    "src/server.js": SERVER,
    // A socket folder that does not exist: a run that used it could not migrate.
    ".env": "DB_HOST=/nonexistent\nDB_PORT=1\nDB_USER=me\nDB_PASSWORD=mine\nDB_NAME=dev\n",
  }).link("dotenv", "express", "pg");
}

describe("firedrill init", () => {
  it("writes files that pass an honest service as they are, and catch a lying one", async () => {
    const project = expressProject();
    const { code, stdout } = await project.run(["init"]);
    expect(code).toBe(0);
    expect(stdout).toContain("Wrote firedrill.yaml and src/health.drill.yaml");
    expect(stdout).toMatch(/service\.ready +\/health +from src\/server\.js/);

    expect(stdout).toMatch(/\n {2}firedrill audit\n$/);

    const verified = await project.report(["verify"]);
    expect(verified.exitCode).toBe(0);
    expect(verified.scenarios).toContainEqual(
      expect.objectContaining({ name: "ready names db while it is down", status: "passed" }),
    );

    project.edit("src/server.js", "() => false", "() => true");
    const audited = verdict(await project.report(["audit", "--fault", "down"]));
    expect(audited).toMatchObject({ exitCode: 1, rules: expect.arrayContaining(["ready-lies"]) });
  });

  it("answers in JSON, also when it refuses", async () => {
    const project = expressProject();
    expect(await project.report(["init", "--yes", "--ready", "health"])).toMatchObject({ exitCode: 2 });
    expect(existsSync(project.path("firedrill.yaml"))).toBe(false);
    expect(await project.report(["init", "--yes", "--start", "node src/server.js"])).toMatchObject({
      ok: true,
      files: ["firedrill.yaml", "src/health.drill.yaml"],
      guesses: expect.arrayContaining([{ key: "service.start", value: "node src/server.js", from: "you" }]),
      warnings: [],
    });
    expect(await project.report(["init"])).toMatchObject({ exitCode: 2, error: { file: "firedrill.yaml" } });
  });
});
