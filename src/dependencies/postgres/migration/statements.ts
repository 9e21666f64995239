import { meaningOf, sourceOf, splitStatements, tokenize } from "../../../util/sql/tokens.js";
import type { LockNote } from "./lock-log.js";

interface Query {
  statements: { sql: string; words: string[] }[];
  /** How many of them are known to have run. */
  done: number;
}

function queryOf(text: string): Query {
  const statements = splitStatements(tokenize(text)).map((tokens) => ({
    sql: sourceOf(tokens, text),
    words: tokens.flatMap((token) => (token.kind === "word" || token.kind === "quoted" ? meaningOf(token) : [])),
  }));
  return { statements, done: 0 };
}

/** The server names the query that it runs, which may be a whole file. This finds each note's statement in it. */
export class StatementFinder {
  readonly #queries = new Map<string, Query>();

  /** Is given every note, in order. `table` is the bare name of the one whose rows are written. */
  find({ sent, query: text, nested, tag, moment }: LockNote, table?: string): string | undefined {
    if (text !== null && !this.#queries.has(sent)) this.#queries.set(sent, queryOf(text));
    const query = this.#queries.get(sent);
    if (moment !== "after" || nested !== null || !query) return nested ?? undefined;
    const { statements } = query;
    const [verb = "", ...nouns] = tag.toLowerCase().split(" ");
    for (let index = query.done; index < statements.length; index++) {
      const { sql, words = [] } = statements[index] ?? {};
      const isIt = (words[0] === verb || words[0] === "with") && words.includes(verb);
      if (!isIt || !words.includes(table ?? nouns[0] ?? verb)) continue;
      query.done = index + 1;
      return sql;
    }
    // One statement may leave several notes, as an upsert or a cascade does.
    return statements[Math.max(0, query.done - 1)]?.sql;
  }
}
