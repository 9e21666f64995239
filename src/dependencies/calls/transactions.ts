import type { Connection } from "../../model/call.js";

/** What a call does to its connection's transaction, going by its words. */
export type Boundary = "opens" | "ends" | undefined;

/** Names one connection's transactions. A pipeline runs ahead of the server, so the client's words come first. */
export class Transactions {
  #count = 0;

  constructor(private readonly connection: Connection) {}

  /** The transaction of the next call. */
  next(boundary: Boundary): string | undefined {
    if (boundary === "opens") this.correct(true);
    const name = this.connection.transaction;
    if (boundary === "ends") this.correct(false);
    return name;
  }

  /** Takes the server's word, once it has answered everything. */
  correct(isOpen: boolean): void {
    const { connection } = this;
    connection.transaction = isOpen ? (connection.transaction ?? `${connection.id}.${++this.#count}`) : undefined;
  }
}
