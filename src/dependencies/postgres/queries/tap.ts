import { workerBehind } from "../../../core/workers.js";
import type { Connection, SqlRequest } from "../../../model/call.js";
import type { Query } from "../../../model/query.js";
import type { Calls } from "../../calls/calls.js";
import type { QueryTap } from "../../dependency.js";
import type { ExecutionToPlan, Planner, Verdict } from "../planner/planner.js";
import { type Meaning, meaningsOf, type TableQuery, traitOf } from "./meaning.js";
import { Recent } from "./recent.js";
import { Settings } from "./settings.js";
import { Watch } from "./watch.js";

/** Characters that each of the tap's memories may hold. */
const MEMORY = 2_000_000;

const TOO_LONG = "it is longer than 1 MiB";

/** Whose statements a connection's are. */
interface Caller {
  login: ExecutionToPlan["login"];
  settings: Settings;
}

/** Reads every statement in an instance's call log. It only takes notes: planning waits until a watch ends. */
export class Tap implements QueryTap {
  readonly #callers = new WeakMap<Connection, Caller>();
  readonly #watches = new Set<Watch>();
  readonly #meanings = new Recent<Meaning[]>(MEMORY);
  readonly #verdicts = new Recent<Promise<Verdict | undefined>>(MEMORY);

  constructor(
    private readonly dependency: string,
    private readonly planner: Planner,
    calls: Calls,
  ) {
    calls.subscribe((event) => {
      // Whether a job's statements come before the reply is chance.
      if (workerBehind(event.process)) return;
      if (event.kind === "unread") this.#missed(event.reason);
      else if (event.kind === "call" && event.call.asked.kind === "sql")
        this.#hear(event.call.asked, event.call.connection);
    });
  }

  watch(): () => Promise<Query[]> {
    const watch = new Watch();
    this.#watches.add(watch);
    return () => {
      this.#watches.delete(watch);
      return watch.judge(this.dependency, (key, sample) => this.#judge(key, sample));
    };
  }

  #hear(request: SqlRequest, connection: Connection): void {
    const { sql, values } = request;
    if (sql === undefined) {
      this.#missed(TOO_LONG);
      return;
    }
    for (const meaning of this.#meanings.remember(sql, () => meaningsOf(sql))) {
      const caller = this.#callerOn(connection);
      if (meaning.kind === "query") this.#note(meaning, request, caller);
      else if (meaning.kind === "setting") caller.settings.apply(meaning, values ?? []);
      else if (meaning.kind === "end") caller.settings.endTransaction();
      else this.#verdicts.clear();
    }
  }

  #callerOn(connection: Connection): Caller {
    const known = this.#callers.get(connection);
    if (known) return known;
    const { startup = {} } = connection;
    const { user = "", database } = startup;
    const settings = new Settings(new Map(Object.entries(startup)));
    const caller = { login: { user, database: database || user }, settings };
    this.#callers.set(connection, caller);
    return caller;
  }

  #missed(reason: string): void {
    // It may have changed the schema.
    this.#verdicts.clear();
    for (const watch of this.#watches) watch.addUnreadable(reason);
  }

  #note(query: TableQuery, { values, types = [] }: SqlRequest, { login, settings: session }: Caller): void {
    for (const watch of this.#watches) {
      if (query.onlyInserts) watch.add(query.shape, "", { verdict: "indexed", scans: [] });
      else if (!values) watch.add(query.shape, "", { verdict: "unknown", scans: [], reason: TOO_LONG });
      else {
        const settings = session.current();
        const key = JSON.stringify([query.traits, values.map(traitOf), types, login, settings]);
        watch.add(query.shape, key, { sql: query.sql, types, values, login, settings });
      }
    }
  }

  async #judge(key: string, sample: ExecutionToPlan): Promise<Verdict | undefined> {
    const verdict = await this.#verdicts.remember(key, () => this.planner.judge(sample));
    // What stood in the way, a lock for one, may be gone next time.
    if (verdict?.verdict === "unknown") this.#verdicts.forget(key);
    return verdict;
  }
}
