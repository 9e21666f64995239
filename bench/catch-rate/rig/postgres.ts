import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { eventually, freePort, Program } from "./program.js";

/** Postgres refuses to run as root, so then it runs as `nobody`. */
const OWNER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

const SETTINGS = ["fsync=off", "unix_socket_directories=.", "shared_preload_libraries=pg_stat_statements"];

/** A throwaway server, from the installed programs. */
export class Postgres implements AsyncDisposable {
  #databases = 0;

  private constructor(
    readonly port: number,
    private readonly server: Program,
    private readonly folder: string,
  ) {}

  static async start(): Promise<Postgres> {
    const bin = execFileSync("pg_config", ["--bindir"], { encoding: "utf8" }).trim();
    const folder = mkdtempSync(join(tmpdir(), "bench-postgres-"));
    if (OWNER) chownSync(folder, OWNER.uid, OWNER.gid);
    const options = { ...OWNER, cwd: folder, env: { PGDATA: folder, LC_ALL: "C.UTF-8" } };
    execFileSync(join(bin, "initdb"), ["--no-sync", "--auth=trust", "--username=postgres"], options);
    const port = await freePort();
    const settings = SETTINGS.map((setting) => `-c ${setting}`).join(" ");
    const postgres = new Postgres(port, new Program(`${bin}/postgres -p ${port} ${settings}`, options), folder);
    await eventually(() => postgres.server.output.includes("ready to accept connections"), 60_000);
    return postgres;
  }

  async connect(database: string): Promise<pg.Client> {
    const client = new pg.Client({ host: "127.0.0.1", port: this.port, user: "postgres", database, ssl: false });
    client.on("error", () => {});
    await client.connect();
    return client;
  }

  /** Makes an empty database, and gives its name. */
  async createDatabase(): Promise<string> {
    const name = `app_${++this.#databases}`;
    const admin = await this.connect("postgres");
    await admin.query(`CREATE DATABASE ${name}`).finally(() => admin.end());
    return name;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.server.signal("SIGQUIT");
    await this.server.exit;
    rmSync(this.folder, { recursive: true, force: true });
  }
}
