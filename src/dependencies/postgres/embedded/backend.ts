import type { PGlite } from "@electric-sql/pglite";
import { CLIENT, closeStatement, endsBatch, Fields, HEADER_BYTES, IDLE, SERVER, STATEMENT } from "../wire/messages.js";
import { Engine, quote } from "./engine.js";

export interface Session {
  /** Messages that have not been run yet. */
  inbox: Buffer[];
  /** What the startup packet set. */
  startup: Map<string, string>;
  /** What it has set since. */
  settings: Record<string, string>;
  /** Its Parse messages, by the statement's name. */
  statements: Map<string, Buffer>;
  reply(bytes: Buffer): void;
}

/** Text that may change a session's settings. It finds the name of a custom one, which `pg_settings` does not list. */
const SETS =
  /(?:^|;|\0)\s*(?:(?:re)?set\s+(?:session\s+|local\s+)?"?([\w.]+)|discard\b)|set_config\s*\(\s*'?([\w.]*)/gi;

/**
 * PGlite has one backend, which the sessions take in turns of one transaction. Each session's settings and prepared
 * statements are put back before its turn, so that it sees none of another's.
 */
export class Backend {
  readonly engine: Engine;
  readonly #waiting = new Set<Session>();
  /** The session in the middle of a transaction or a batch. */
  #holder: Session | undefined;
  /** After an error the rest of a batch is skipped. */
  #skipping = false;
  #settings = "{}";
  #settingsMayDiffer = false;
  readonly #customSettings = new Set(["role"]);
  readonly #statements = new Map<string, Buffer>();

  constructor(database: PGlite) {
    this.engine = new Engine(database);
  }

  /** Runs what the session has in its inbox, now or when its turn comes. */
  submit(session: Session): void {
    this.#waiting.add(session);
    this.#serve();
  }

  leave(session: Session): void {
    this.#waiting.delete(session);
    if (this.#holder !== session) return;
    this.engine.rollBack();
    this.#statements.delete("");
    this.#skipping = false;
    this.#release(session);
    this.#serve();
  }

  #serve(): void {
    for (;;) {
      const session = this.#holder ?? [...this.#waiting][0];
      if (!session) return;
      const next = session.inbox.shift();
      if (next) {
        if (!this.#holder) this.#acquire(session);
        this.#run(session, next);
      } else if (!this.#waiting.delete(session)) return;
    }
  }

  #acquire(session: Session): void {
    this.#holder = session;
    const wanted = { ...Object.fromEntries(session.startup), ...session.settings };
    if (JSON.stringify(wanted) === this.#settings) return;
    this.#settings = JSON.stringify(wanted);
    this.engine.ask("RESET ALL");
    this.engine.ask("RESET ROLE");
    for (const [name, value] of Object.entries(wanted)) {
      this.engine.ask(`SELECT set_config(${quote(name)}, ${quote(value)}, false)`);
    }
  }

  #release(session: Session): void {
    this.#holder = undefined;
    if (!this.#settingsMayDiffer) return;
    this.#settingsMayDiffer = false;
    const custom = [...this.#customSettings].map(quote).join(", ");
    this.#settings =
      this.engine.ask(`
        SELECT coalesce(json_object_agg(name, current_setting(name)), '{}') FROM (
          SELECT name FROM pg_settings WHERE source = 'session' AND name NOT LIKE 'transaction%'
          UNION ALL SELECT name FROM unnest(ARRAY[${custom}]) name WHERE current_setting(name, true) NOT IN ('', 'none')
        ) changed`) ?? "{}";
    session.settings = JSON.parse(this.#settings);
    this.#settings = JSON.stringify(session.settings);
  }

  #run(session: Session, request: Buffer): void {
    const type = request[0] ?? 0;
    if (this.#skipping && type !== CLIENT.sync) return;
    this.#prepare(session, type, request);
    // PGlite adds a ReadyForQuery to an error in the middle of a batch, as no server does.
    const replies = this.engine.send(request).filter(([reply]) => reply !== SERVER.ready || endsBatch(type));
    const failed = replies.some(([reply]) => reply === SERVER.error);
    this.#skipping = failed && !endsBatch(type);
    if (type === CLIENT.parse && !failed) {
      for (const known of [session.statements, this.#statements]) known.set(new Fields(request).string(), request);
    }
    const tags = replies.filter(([reply]) => reply === SERVER.commandComplete).map((tag) => new Fields(tag).string());
    if (tags.some((tag) => /^(DISCARD ALL|DEALLOCATE)/.test(tag))) this.#statements.clear();
    session.reply(Buffer.concat(replies));
    const last = replies.at(-1);
    if (last?.[0] === SERVER.ready && last[HEADER_BYTES] === IDLE) this.#release(session);
  }

  /** Gives the statement that a message names the meaning that it has in this session. */
  #prepare(session: Session, type: number, request: Buffer): void {
    const fields = new Fields(request);
    if (type === CLIENT.query) {
      this.#statements.delete("");
      this.#noteSettings(request);
    } else if (type === CLIENT.parse) this.#load(fields.string(), undefined);
    else if (type === CLIENT.bind) {
      const [, name] = [fields.string(), fields.string()];
      const parse = session.statements.get(name);
      this.#load(name, parse);
      if (parse) this.#noteSettings(parse);
    } else if ((type === CLIENT.describe || type === CLIENT.close) && fields.take(1)[0] === STATEMENT) {
      const name = fields.string();
      if (type === CLIENT.close) session.statements.delete(name);
      this.#load(name, session.statements.get(name));
    }
  }

  #load(name: string, parse: Buffer | undefined): void {
    if (parse && this.#statements.get(name) === parse) return;
    this.#statements.delete(name);
    this.engine.send(closeStatement(name));
    if (!parse) return;
    const replies = this.engine.send(parse);
    const error = replies.find(([type]) => type === SERVER.error);
    if (error) this.#holder?.reply(error);
    else this.#statements.set(name, parse);
  }

  #noteSettings(request: Buffer): void {
    for (const [, set, configured] of request.toString("utf8", HEADER_BYTES).matchAll(SETS)) {
      this.#settingsMayDiffer = true;
      const name = set ?? configured;
      if (name?.includes(".")) this.#customSettings.add(name);
    }
  }
}
