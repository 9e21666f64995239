/** What the processes of a world ask of its databases. */

import { isDatabase } from "../../criteria/effects.js";
import { shapeOf } from "../../dependencies/postgres/sql/shape.js";
import { nameOfCall } from "../../explore/call-name.js";
import type { Call } from "../../model/call.js";
import type { Config } from "../../model/config.js";
import type { Refusal } from "../../model/upgrade.js";
import { withoutSchema } from "../../util/sql/names.js";
import { meaningOf, sourceOf, splitStatements, tokenize } from "../../util/sql/tokens.js";
import type { World } from "../../world/world.js";
import { BusyCalls } from "../observers/busy-calls.js";

export interface Statement {
  dependency: string;
  text: string;
  /** Without its values. */
  shape: string;
  /** In lower case: its keywords and names. */
  words: string[];
  isWrite: boolean;
  /** The tables whose rows it writes. */
  tables: string[];
}

/** As a statement's `words` have it. */
export function bareName(table: string): string {
  return withoutSchema(table).toLowerCase();
}

function textOf({ asked }: Call): string {
  if (asked.kind === "command") return [asked.name, ...asked.args.slice(0, 1)].join(" ");
  return (asked.kind === "sql" && asked.sql) || "a long statement";
}

export function statementsOf(dependency: string, query: string): Statement[] {
  return splitStatements(tokenize(query)).map((tokens) => {
    const text = sourceOf(tokens, query);
    const { isWrite, tables } = nameOfCall({ kind: "sql", sql: text, values: [] }, false);
    const names = tokens.filter(({ kind }) => kind === "word" || kind === "quoted");
    const words = names.map((token) => meaningOf(token).toLowerCase());
    return { dependency, text, shape: shapeOf(tokens), words, isWrite, tables };
  });
}

export class StatementLog {
  /** Each distinct one. */
  readonly statements: Statement[] = [];
  /** But for those that firedrill caused. */
  readonly refusals: Refusal[] = [];
  /** Whether all that went by could be read. */
  isWhole = true;
  inserts = 0;
  readonly #queries = new Set<string>();
  readonly #shapes = new Set<string>();
  readonly #busy = new BusyCalls();
  readonly #stops: (() => void)[];

  constructor(world: World, { dependencies }: Config) {
    this.#stops = dependencies.filter(isDatabase).map(({ name }) =>
      world.instance(name).calls.subscribe((event) => {
        if (event.kind === "unread") this.isWhole = false;
        else if (event.kind === "call") this.#begin(event.call);
        else if (event.kind === "outcome") this.#end(event.call, name in world.faults);
      }),
    );
  }

  static async during<T>(world: World, config: Config, work: (log: StatementLog) => Promise<T>): Promise<T> {
    const log = new StatementLog(world, config);
    try {
      return await work(log);
    } finally {
      for (const stop of log.#stops) stop();
    }
  }

  /** For how long there has been no statement of a new shape. What a poller repeats is no news. */
  get quietMs(): number {
    return this.#busy.quietMs;
  }

  #begin(call: Call): void {
    const { dependency, asked } = call;
    const query = textOf(call);
    this.isWhole &&= asked.kind !== "sql" || asked.sql !== undefined;
    if (/^\s*insert\b/i.test(query)) this.inserts++;
    if (this.#queries.size === this.#queries.add(`${dependency} ${query}`).size) return;
    for (const statement of statementsOf(dependency, query)) {
      this.statements.push(statement);
      if (this.#shapes.size < this.#shapes.add(statement.shape).size) this.#busy.begin(call);
    }
  }

  #end(call: Call, isFaulted: boolean): void {
    const { dependency, outcome, intervention } = call;
    const time = performance.now();
    this.#busy.end(call);
    // After one error, Postgres refuses all else in that transaction.
    if (outcome?.kind !== "error" || intervention || isFaulted || outcome.code === "25P02") return;
    const { code, message = `error ${code}` } = outcome;
    this.refusals.push({ dependency, call: textOf(call), code, message, time });
  }
}
