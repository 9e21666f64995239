import type { Client, ClientConfig } from "pg";
import { codeOf, messageOf } from "../../../core/errors.js";
import type { Query, Scan } from "../../../model/query.js";
import { createLimiter } from "../../../util/limiter.js";
import { decodePart, type UrlParts } from "../../network/address.js";
import { disconnect } from "../client.js";
import { advise, byTable, describeScan } from "./advice.js";
import { boundsOf } from "./bounded.js";
import { columnsOfTables } from "./columns.js";
import { explainOnCopies, makeCopies, onCopies, plannedRelations, type Relation } from "./copies.js";
import { type Execution, explainBoth, PREFER_INDEXES } from "./explain.js";
import { isOnUserTable, nodesOf } from "./plan.js";

/** One execution of a statement, with all that it takes to plan it as its own session would. */
export interface ExecutionToPlan extends Execution {
  login: { user: string; database: string };
  settings: [name: string, value: string][];
}

export type Verdict = Pick<Query, "verdict" | "scans" | "reason" | "tables" | "isBounded" | "lookUps" | "limitSize">;

/** A transaction that the service keeps open can hold a table's lock, and on PGlite the whole backend. */
const LIMITS = "SET LOCAL lock_timeout = '2s'; SET LOCAL statement_timeout = '5s';";
const ANSWER_TIMEOUT_MS = 10_000;

const INDEXED: Verdict = { verdict: "indexed", scans: [] };

/**
 * Plans statements, one at a time, on connections of its own. It runs none, and commits nothing. So it is safe on a
 * server of the user's: it leaves nothing behind, and takes no lock on their tables beyond the statement's own.
 */
export class Planner {
  /** By database. */
  readonly #clients = new Map<string, Client>();
  readonly #inTurn = createLimiter(1);
  #closed = false;

  constructor(
    private readonly connect: (login: ClientConfig) => Promise<Client>,
    private readonly parts: UrlParts,
  ) {}

  /** `undefined` for a statement that touches no table of the user's. */
  judge(sample: ExecutionToPlan): Promise<Verdict | undefined> {
    return this.#inTurn(() => this.#judge(sample)).catch(unknown);
  }

  close(): void {
    this.#closed = true;
    for (const client of this.#clients.values()) disconnect(client);
  }

  async #judge(sample: ExecutionToPlan): Promise<Verdict | undefined> {
    let relations: Relation[] = [];
    const asItIs = await this.#inTransaction(sample, "READ ONLY", async (client): Promise<Verdict | undefined> => {
      const { plan, scans: nodes } = await explainBoth(client, sample);
      if (!nodesOf(plan).some(isOnUserTable)) return undefined;
      const tables = await columnsOfTables(client, sample.sql);
      const bounds = await boundsOf(client, plan, sample);
      if (nodes.length === 0) return { ...INDEXED, tables, ...bounds };
      relations = await plannedRelations(client);
      const scans: Scan[] = [];
      for (const node of byTable(nodes)) scans.push(await describeScan(client, node));
      return { verdict: "unindexed", scans, tables, ...bounds };
    });
    // A plan that uses indexes is proof. One that does not may only be down to a small table's statistics.
    if (asItIs?.verdict !== "unindexed" || relations.length === 0) return asItIs;
    const onEmptyCopies = this.#inTransaction(sample, "READ WRITE", async (client): Promise<Verdict> => {
      await makeCopies(client, relations);
      const execution = { ...sample, sql: onCopies(sample.sql, relations) };
      const reading = await explainOnCopies(client, execution);
      if (reading.scans.length === 0) return INDEXED;
      return { verdict: "unindexed", scans: await advise(client, execution, reading, relations) };
    });
    // A standby, or a user without TEMP, can make no copies.
    return { ...asItIs, ...(await onEmptyCopies.catch(() => asItIs)) };
  }

  async #inTransaction<T>(sample: ExecutionToPlan, mode: string, work: (client: Client) => Promise<T>): Promise<T> {
    const { user, database } = sample.login;
    const ourUser = decodePart(this.parts.user) || user;
    const client =
      this.#clients.get(database) ??
      (await this.connect({ user: ourUser, database, query_timeout: ANSWER_TIMEOUT_MS }));
    this.#clients.set(database, client);
    if (this.#closed) disconnect(client);
    const drop = (): void => {
      this.#clients.delete(database);
      disconnect(client);
    };
    try {
      await client.query(`BEGIN ${mode}; ${LIMITS} ${PREFER_INDEXES}`);
      const role: ExecutionToPlan["settings"] = user === ourUser ? [] : [["role", user]];
      for (const setting of [...role, ...sample.settings])
        await client.query("SELECT set_config($1, $2, true)", setting);
      return await work(client);
    } catch (error) {
      // Only the server's own errors have a code. After any other, the connection's state is anyone's guess.
      if (codeOf(error) === undefined) drop();
      throw error;
    } finally {
      await client.query("ROLLBACK").catch(drop);
    }
  }
}

function unknown(error: unknown): Verdict {
  return { verdict: "unknown", scans: [], reason: messageOf(error) };
}
