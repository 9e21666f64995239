/** A service on real stores, with no firedrill anywhere: where harm is shown, and where Newman replays. */
import { text } from "node:stream/consumers";
import type pg from "pg";
import { SMTPServer } from "smtp-server";
import type { Service } from "../services.js";
import { Instance } from "./instance.js";
import type { Postgres } from "./postgres.js";
import { freePort, listen, Program } from "./program.js";
import { Relay } from "./relay.js";
import { Upstream } from "./upstream.js";

/** The folders of the code that is deployed now, and of the code that is to follow it. */
export interface Versions {
  released: string;
  branch: string;
}

/** Uses the service as callers or operators would, and fails an assertion if they come to harm. */
export type Harm = (rig: Rig) => Promise<void>;

export interface Statement {
  query: string;
  calls: number;
  rows: number;
  /** Pages of 8 kB that it touched. */
  pages: number;
}

export class Rig implements AsyncDisposable {
  readonly #programs: Program[] = [];
  readonly #clients: pg.Client[] = [];
  /** Each mail that was delivered, whole. */
  readonly mails: string[] = [];
  readonly #smtp = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    onData: (stream, _session, done) => void text(stream).then((mail) => this.mails.push(mail) && done(), done),
  }).on("error", () => {});
  db!: Relay;
  redis!: Relay;
  smtp!: Relay;
  upstream!: Upstream;

  private constructor(
    private readonly service: Service,
    private readonly versions: Versions,
    private readonly postgres: Postgres,
    private readonly database: string,
  ) {}

  /** The database is empty, and nothing of the service runs yet. */
  static async open(service: Service, versions: Versions, postgres: Postgres): Promise<Rig> {
    const rig = new Rig(service, versions, postgres, await postgres.createDatabase());
    const port = await freePort();
    const redis = new Program(`redis-server --bind 127.0.0.1 --port ${port} --save ""`, {});
    rig.#programs.push(redis);
    await redis.listensOn(port);
    rig.db = await Relay.to(postgres.port);
    rig.redis = await Relay.to(port);
    rig.smtp = await Relay.to(await listen(rig.#smtp.server));
    rig.upstream = await Upstream.start(service.upstream);
    return rig;
  }

  /** Starts the migration. Its `exit` is 0 if it worked. */
  migrate(version: keyof Versions = "branch"): Program {
    return this.#run(this.service.migrate, version, 0);
  }

  async start(version: keyof Versions = "branch"): Promise<Instance> {
    const port = await freePort();
    const server = this.#run(this.service.start, version, port);
    const workers = this.service.workers.map((command) => this.#run(command, version, port));
    await server.listensOn(port);
    return new Instance(port, server, workers);
  }

  /** Migrates, and then starts. */
  async deploy(version: keyof Versions = "branch"): Promise<Instance> {
    const migration = this.migrate(version);
    if ((await migration.exit) !== 0) throw new Error(`The migration failed:\n${migration.output}`);
    return this.start(version);
  }

  /** A connection that goes straight to the database. */
  async connect(): Promise<pg.Client> {
    const client = await this.postgres.connect(this.database);
    this.#clients.push(client);
    return client;
  }

  async sql<Row extends pg.QueryResultRow>(statement: string, values?: unknown[]): Promise<Row[]> {
    const client = await this.postgres.connect(this.database);
    return (await client.query<Row>(statement, values).finally(() => client.end())).rows;
  }

  /** What the server itself counted while `work` ran. */
  async statementsDuring(work: () => Promise<unknown>): Promise<Statement[]> {
    await this.sql("CREATE EXTENSION IF NOT EXISTS pg_stat_statements; SELECT pg_stat_statements_reset()");
    await work();
    return this.sql<Statement>(`
      SELECT query, calls::int, rows::int, (shared_blks_hit + shared_blks_read)::int AS pages
      FROM pg_stat_statements JOIN pg_database ON oid = dbid
      WHERE datname = current_database() AND query NOT LIKE '%pg_stat_statements%'`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#programs.map((program) => program.kill()), ...this.#clients.map((one) => one.end())]);
    for (const part of [this.db, this.redis, this.smtp, this.upstream, this.#smtp]) part.close();
  }

  #run(command: string, version: keyof Versions, port: number): Program {
    const env = {
      PATH: process.env.PATH,
      PORT: String(port),
      DATABASE_URL: `postgres://postgres@127.0.0.1:${this.db.port}/${this.database}`,
      REDIS_URL: `redis://127.0.0.1:${this.redis.port}`,
      SMTP_HOST: "127.0.0.1",
      SMTP_PORT: String(this.smtp.port),
      [this.service.upstreamVariable]: `http://127.0.0.1:${this.upstream.port}`,
    };
    const program = new Program(command, { cwd: this.versions[version], env });
    this.#programs.push(program);
    return program;
  }
}
