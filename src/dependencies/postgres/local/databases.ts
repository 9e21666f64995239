import type { Client } from "pg";

/** The databases of our own server. Their names are ours, so they need no quoting. */
export class Databases {
  /** What each new database is a copy of. */
  template = "template1";
  #made = 0;
  #spent: string[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly admin: Client,
    private readonly majorVersion: number,
  ) {}

  async create(): Promise<string> {
    // A name of one length, so that it moves no column in what the service prints.
    const name = `app_${String(++this.#made).padStart(4, "0")}`;
    // With fsync off, copying files is far quicker than logging every page.
    const strategy = this.majorVersion >= 15 ? "STRATEGY FILE_COPY" : "";
    await this.#run(`CREATE DATABASE ${name} TEMPLATE ${this.template} ${strategy}`);
    // A copy lacks what `ALTER DATABASE … SET` did to the original.
    await this.#run(`
      INSERT INTO pg_db_role_setting
      SELECT copy.oid, setrole, setconfig FROM pg_db_role_setting, pg_database original, pg_database copy
      WHERE setdatabase = original.oid AND original.datname = '${this.template}' AND copy.datname = '${name}'`);
    for (const spent of this.#spent.splice(0)) this.#drop(spent).catch(() => {});
    return name;
  }

  /** Makes the database the template. One that has a session cannot be copied. */
  async freeze(name: string): Promise<void> {
    await this.#run(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
    await this.#endSessions(name);
    this.template = name;
  }

  /** It is dropped behind the next `create`, when nobody waits for that, or goes with the server. */
  release(name: string): void {
    this.#spent.push(name);
  }

  async #drop(name: string): Promise<void> {
    await this.#endSessions(name);
    await this.#run(`DROP DATABASE ${name}`);
  }

  #endSessions(name: string): Promise<unknown> {
    return this.#run(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`);
  }

  #run(sql: string): Promise<unknown> {
    const done = this.#queue.then(() => this.admin.query(sql));
    this.#queue = done.catch(() => {});
    return done;
  }
}
