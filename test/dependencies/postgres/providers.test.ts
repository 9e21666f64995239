import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, it, onTestFinished } from "vitest";
import { accepts } from "../../../src/process/ports.js";
import { folderWith } from "../../support/folder.js";
import { missing } from "../../support/needs.js";
import { AT, eventually, open, provide } from "../support.js";
import { connect, outcome, session, sharedInstance, value } from "./support.js";

const LOCAL = { type: "postgres", provider: "local" } as const;

describe.skipIf(missing("postgres"))("a private server", () => {
  it("wants its password, says which server it is, and shows nothing of firedrill", async () => {
    const provider = await provide({ type: "postgres" }, { env: { ...process.env, PGPORT: "1", PGUSER: "other" } });
    onTestFinished(() => provider.close());
    expect(provider.description).toMatch(/^PostgreSQL \d+[.\w]*, a private instance$/);
    const instance = await provider.open();
    onTestFinished(() => instance.close());
    const { url, password } = instance.fields;
    expect(url).toMatch(/^postgresql:\/\/postgres:\w{16,}@127\.0\.0\.1:\d+\/\w+\?sslmode=disable$/);
    expect(await outcome(connect(String(url).replace(String(password), "wrong")))).toBe("28P01");
    const client = await session(instance);
    expect(await value(client, "SHOW listen_addresses")).toBe("127.0.0.1");
    const visible = await client.query("TABLE pg_settings; TABLE pg_stat_activity; TABLE pg_database; TABLE pg_roles");
    const text = JSON.stringify(visible.map(({ rows }) => rows));
    expect(text).not.toMatch(/drill/i);
  });

  it("copies the seed with its database settings, though the seeder stays connected, and drops what is spent", async () => {
    const provider = await provide(LOCAL);
    onTestFinished(() => provider.close());
    await provider.seed(async ({ fields }) => {
      const client = await connect(fields.url);
      await client.query(`CREATE SCHEMA shop; CREATE TABLE shop.items AS SELECT 7 AS id`);
      await client.query(`ALTER DATABASE ${fields.database} SET search_path = shop`);
    });
    const instances = await Promise.all([1, 2, 3].map(() => provider.open()));
    for (const instance of instances) {
      expect(await value(await session(instance), "DELETE FROM items RETURNING id")).toBe(7);
      await instance.close();
    }
    const last = await provider.open();
    onTestFinished(() => last.close());
    const client = await session(last);
    const count = "SELECT count(*)::int FROM pg_database WHERE datname LIKE 'app%'";
    await eventually(async () => expect(await value(client, count)).toBe(2));
  });

  it("caches a new cluster once under racing runs, with no password, and rebuilds a damaged one", async () => {
    const env = { ...process.env, XDG_CACHE_HOME: folderWith() };
    const cache = join(env.XDG_CACHE_HOME, "firedrill");
    await Promise.all([open(LOCAL, { env }), open(LOCAL, { env })]);
    expect(readdirSync(cache)).toHaveLength(1);
    const file = join(cache, readdirSync(cache)[0]);
    const bytes = readFileSync(file);
    expect(bytes.includes("SCRAM-SHA-256$")).toBe(false);

    const { ino } = statSync(file);
    await open(LOCAL, { env });
    expect(statSync(file).ino).toBe(ino);

    const damaged = bytes.fill(1, 1_000_000, 1_000_100);
    writeFileSync(file, damaged);
    expect(await value(await session(await open(LOCAL, { env })), "SELECT 1")).toBe(1);
    expect(readFileSync(file).equals(damaged)).toBe(false);
  });

  it("does without a cache that cannot be written", async () => {
    const notAFolder = join(folderWith(), "file");
    writeFileSync(notAFolder, "");
    const instance = await open(LOCAL, { env: { ...process.env, XDG_CACHE_HOME: notAFolder } });
    expect(await value(await session(instance), "SELECT 1")).toBe(1);
  });

  it.each(["local", "embedded"])("leaves nothing after kill -9, in a private TMPDIR: %s", async (provider) => {
    const TMPDIR = folderWith();
    const script = `
      import { postgres } from "./src/dependencies/postgres/index.ts";
      const context = { root: ".", env: process.env, startTimeout: 120000, signal: new AbortController().signal };
      const instance = await (await postgres.provide({ provider: "${provider}" }, context)).open();
      console.log(instance.upstream.port);`;
    const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
      env: { ...process.env, TMPDIR, TSX_DISABLE_CACHE: "1" },
      stdio: ["ignore", "pipe", "inherit"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const [port] = await once(createInterface(child.stdout), "line");
    const lock = readdirSync(TMPDIR, { recursive: true }).find((name) => name.endsWith("postmaster.pid"));
    // The seventh line holds the key and the id of the server's System V segment.
    const key = readFileSync(join(TMPDIR, lock), "utf8").split("\n")[6]?.trim().split(/\s+/)[0];
    const segments = () => (existsSync("/proc/sysvipc/shm") ? readFileSync("/proc/sysvipc/shm", "utf8") : `${key} `);
    const hasSegment = () => new RegExp(`^\\s*${key} `, "m").test(segments());
    if (provider === "local") expect(hasSegment()).toBe(true);

    child.kill("SIGKILL");
    await eventually(async () => {
      expect(await accepts("127.0.0.1", Number(port))).toBe(false);
      expect(readdirSync(TMPDIR).filter((name) => name.startsWith("tmp-"))).toEqual([]);
      if (provider === "local" && process.platform === "linux") expect(hasSegment()).toBe(false);
    });
  });
});

it("names an installed server that does not work, and the way round it", async () => {
  const bin = join(folderWith(), "bin");
  mkdirSync(bin);
  for (const name of ["postgres", "initdb"]) writeFileSync(join(bin, name), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  await expect(
    provide({ type: "postgres" }, { env: { PATH: bin, XDG_CACHE_HOME: folderWith() } }),
  ).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringContaining(`${bin}/initdb exited with code`),
    details: { at: AT, next: expect.stringContaining("provider: embedded") },
  });
});

describe("PGlite's sessions", () => {
  const db = sharedInstance({ provider: "embedded" }, "CREATE EXTENSION citext; CREATE TABLE notes (note citext)");

  it("want the password", async () => {
    const { url, password } = db().fields;
    expect(await outcome(connect(String(url).replace(String(password), "wrong")))).toBe("28P01");
  });

  it("can create the extensions that come with it", async () => {
    const client = await session(db());
    await client.query('CREATE EXTENSION pgcrypto; CREATE EXTENSION "uuid-ossp"; CREATE EXTENSION pg_trgm');
    const uses = "SELECT length(digest(uuid_generate_v4()::text, 'sha256')) + similarity('a', 'a')";
    expect(await value(client, uses)).toBe(33);
  });

  it("each keep their own prepared statements and settings", async () => {
    const [one, two] = [await session(db(), "&options=-c%20search_path%3Done"), await session(db())];
    await two.query("SET app.tenant = 'two'; SET TIME ZONE 'Asia/Tokyo'");
    const settings = "SELECT concat_ws('|', current_setting('search_path'), current_setting('app.tenant', true))";
    for (let round = 0; round < 2; round++) {
      expect(await value(one, { name: "same", text: "SELECT 1" })).toBe(1);
      expect(await value(two, { name: "same", text: "SELECT 2" })).toBe(2);
      expect(await value(one, settings)).toBe("one|");
      expect(await value(two, settings)).toBe('"$user", public|two');
      expect(await value(one, "SHOW timezone")).not.toBe("Asia/Tokyo");
      await (await session(db())).query("DISCARD ALL");
    }
  });

  it("wait for another's transaction, which is rolled back if its client goes", async () => {
    const [leaver, waiter] = [await connect(db().fields.url), await session(db())];
    await leaver.query("BEGIN; INSERT INTO notes VALUES ('lost')");
    const count = value(waiter, "SELECT count(*)::int FROM notes");
    leaver.connection.stream.destroy();
    expect(await count).toBe(0);
  });

  it("get their own errors and answers when they run at once", async () => {
    const clients = await Promise.all([1, 2, 3, 4].map(() => session(db())));
    const answers = await Promise.all(
      clients.map(async (client, n) => {
        const failure = await outcome(client.query("SELECT $1::int", ["x"]));
        return [failure, await value(client, { text: `SELECT $1::int + ${n}`, values: [10] })];
      }),
    );
    expect(answers).toEqual([10, 11, 12, 13].map((sum) => ["22P02", sum]));
  });
});
