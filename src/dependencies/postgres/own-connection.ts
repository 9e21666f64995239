import type { Client, ClientConfig, QueryResult, QueryResultRow } from "pg";
import { disconnect } from "./client.js";
import { TEXT_FORMAT } from "./state/row-log.js";

/** Runs one statement or several, and gives the rows of the last that has any. */
export type Ask = <Row extends QueryResultRow>(sql: string, timeoutMs?: number) => Promise<Row[]>;

/** PGlite has one backend, and does not answer while the service keeps a transaction open. */
const TIMEOUT_MS = 10_000;

/** For a statement that goes through every table, or through all that was written. */
export const BULK_TIMEOUT_MS = 120_000;

/** These outrank whatever `ALTER DATABASE` or `ALTER ROLE` has set for the service. */
const SETTINGS = {
  ...TEXT_FORMAT,
  jit: "off",
  statement_timeout: "0",
  synchronous_commit: "off",
  default_transaction_read_only: "off",
  default_transaction_isolation: "read\\ committed",
  idle_in_transaction_session_timeout: "0",
};

/** Reads one database's rows, schema and locks. After any error it is a new one, so no transaction is left half done. */
export class OwnConnection {
  #client: Promise<Client> | undefined;

  constructor(private readonly connect: (overrides: ClientConfig) => Promise<Client>) {}

  readonly ask: Ask = async <Row extends QueryResultRow>(text: string, timeoutMs = TIMEOUT_MS): Promise<Row[]> => {
    this.#client ??= this.#open();
    try {
      const query = { text, query_timeout: timeoutMs };
      const results: QueryResult<Row> | QueryResult<Row>[] = await (await this.#client).query<Row>(query);
      return [results].flat().findLast(({ rows }) => rows.length > 0)?.rows ?? [];
    } catch (error) {
      this.close();
      throw error;
    }
  };

  /** One that the server has ended meanwhile is not tried again. */
  #open(): Promise<Client> {
    const options = Object.entries(SETTINGS).map(([name, value]) => `-c ${name}=${value}`);
    const opening = this.connect({ options: options.join(" ") }).then((client) =>
      client.once("end", () => {
        if (this.#client === opening) this.#client = undefined;
      }),
    );
    return opening;
  }

  close(): void {
    this.#client?.then(disconnect, () => {});
    this.#client = undefined;
  }
}
