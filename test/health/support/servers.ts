/** Private database servers, each with the switches that put it into its real failure states. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { MongoClient } from "mongodb";
import mysql from "mysql2/promise";
import pg from "pg";
import { createClient } from "redis";
import { which } from "../../support/needs.js";

export interface Server {
  port: number;
  /** The app's URL, for a server or a relay on `port`. */
  url(port: number): string;
  /** Runs a statement or command as the administrator. */
  admin(command: string): Promise<unknown>;
  stop(): Promise<void>;
}

const NOBODY = 65_534;
export const MONGODB_MAX_CONNECTIONS = 40;
export const PASSWORD = "s3cret-pw";

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A folder and a port for one server. Postgres refuses to run as root, so under root it runs as nobody. */
async function workplace(unprivileged = false) {
  const folder = mkdtempSync(join(tmpdir(), "health-"));
  const user = unprivileged && process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { cwd: folder, ...user };
  return {
    folder,
    port: await freePort(),
    run: (program: string, args: string[]) => promisify(execFile)(which(program) ?? program, args, options),
    /** Starts the server and retries `connect` until it works. */
    async serve<Admin>(names: string[], args: string[], signal: NodeJS.Signals, connect: () => Promise<Admin>) {
      const child = spawn(which(...names) ?? names.join(), args, options);
      let output = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
      const exited = once(child, "exit");
      const stop = async () => {
        child.kill(signal);
        await exited;
        rmSync(folder, { recursive: true, force: true });
      };
      while (child.exitCode === null && child.signalCode === null) {
        const admin = await connect().catch(() => sleep(100, undefined));
        if (admin) return { admin, stop };
      }
      throw new Error(`${names[0]} exited:\n${output}`);
    },
  };
}

export async function startPostgres({ standby = false } = {}): Promise<Server> {
  const { folder, port, run, serve } = await workplace(true);
  await run("initdb", ["-D", folder, "-U", "admin", "--auth-local=trust", "--auth-host=scram-sha-256", "--no-sync"]);
  const creating = run("postgres", ["--single", "-F", "-D", folder, "postgres"]);
  creating.child.stdin?.end(`CREATE ROLE app LOGIN PASSWORD '${PASSWORD}'\n`);
  await creating;
  if (standby) writeFileSync(join(folder, "standby.signal"), "");
  const args = ["-D", folder, "-p", `${port}`, "-k", folder, "-h", "127.0.0.1", "-F"];
  const { admin, stop } = await serve(["postgres"], args, "SIGQUIT", async () => {
    const client = new pg.Client({ host: folder, port, user: "admin", database: "postgres" });
    await client.connect();
    return client;
  });
  return {
    port,
    url: (at) => `postgres://app:${PASSWORD}@127.0.0.1:${at}/postgres`,
    admin: async (sql) => (await admin.query(sql)).rows,
    stop: () => admin.end().finally(stop),
  };
}

export async function startMysql(): Promise<Server> {
  const { folder, port, run, serve } = await workplace();
  const common = ["--no-defaults", `--datadir=${folder}`, `--user=${userInfo().username}`, "--innodb-log-file-size=4M"];
  await run("mariadb-install-db", [...common, "--auth-root-authentication-method=normal", "--skip-test-db"]);
  const socketPath = join(folder, "socket");
  const args = [...common, `--port=${port}`, `--socket=${socketPath}`, "--bind-address=127.0.0.1"];
  const { admin, stop } = await serve(["mariadbd"], args, "SIGKILL", () =>
    mysql.createConnection({ socketPath, user: "root", multipleStatements: true }),
  );
  await admin.query(`CREATE DATABASE app; GRANT ALL ON app.* TO app@'%' IDENTIFIED BY '${PASSWORD}'`);
  return {
    port,
    url: (at) => `mysql://app:${PASSWORD}@127.0.0.1:${at}/app`,
    admin: async (sql) => (await admin.query(sql))[0],
    stop: () => admin.end().finally(stop),
  };
}

export async function startRedis(): Promise<Server> {
  const { port, serve } = await workplace();
  const url = (at: number) => `redis://:${PASSWORD}@127.0.0.1:${at}`;
  const args = ["--port", `${port}`, "--bind", "127.0.0.1", "--save", "", "--requirepass", PASSWORD];
  const { admin, stop } = await serve(["redis-server", "valkey-server"], args, "SIGKILL", () =>
    createClient({ url: url(port), socket: { reconnectStrategy: false } })
      .on("error", () => {})
      .connect(),
  );
  return { port, url, admin: (line) => admin.sendCommand(line.split(" ")), stop: () => admin.close().finally(stop) };
}

/** A replica set of one member, so that it can step down. Commands for `admin` are JSON. */
export async function startMongodb(): Promise<Server> {
  const { folder, port, serve } = await workplace();
  const url = (at: number) => `mongodb://127.0.0.1:${at}/app?directConnection=true`;
  const args = ["--dbpath", folder, "--port", `${port}`, "--bind_ip", "127.0.0.1", "--nounixsocket", "--replSet", "rs"];
  const { admin, stop } = await serve(["mongod"], [...args, `--maxConns=${MONGODB_MAX_CONNECTIONS}`], "SIGKILL", () =>
    new MongoClient(url(port), { serverSelectionTimeoutMS: 2000 }).connect(),
  );
  const command = (json: string) => admin.db("admin").command(JSON.parse(json));
  await command(`{ "replSetInitiate": { "_id": "rs", "members": [{ "_id": 0, "host": "127.0.0.1:${port}" }] } }`);
  while (!(await command('{ "hello": 1 }')).isWritablePrimary) await sleep(100);
  return { port, url, admin: command, stop: () => admin.close().finally(stop) };
}
