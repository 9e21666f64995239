import type { PGlite } from "@electric-sql/pglite";
import { messageReader } from "../wire/framer.js";
import { CLIENT, int32, message, runAside, SERVER, SYNC } from "../wire/messages.js";

const ROLLBACK = message(CLIENT.query, "ROLLBACK");

/** PGlite as a function from messages to messages. */
export class Engine {
  /** The ParameterStatus messages that each new session gets. */
  readonly parameters: Buffer[];

  constructor(private readonly database: PGlite) {
    const body = Buffer.concat([int32(3 << 16), Buffer.from("user\0postgres\0database\0postgres\0\0")]);
    const replies = this.send(Buffer.concat([int32(body.length + 4), body]));
    this.parameters = replies.filter(([type]) => type === SERVER.parameter);
  }

  send(bytes: Buffer): Buffer[] {
    const replies: Buffer[] = [];
    messageReader((reply) => replies.push(reply)).push(Buffer.from(this.database.execProtocolRawSync(bytes)));
    return replies;
  }

  /** Runs a statement of ours, and gives the first value that it returns. */
  ask(sql: string): string | undefined {
    const row = [...this.send(runAside(sql)), ...this.send(SYNC)].find(([type]) => type === SERVER.dataRow);
    // The value comes after the header, the count of columns and its own length.
    return row?.toString("utf8", 11);
  }

  /** Ends whatever a session left unfinished. */
  rollBack(): void {
    // The first undoes a batch that Sync would commit, and is skipped in one that has failed.
    for (const request of [ROLLBACK, SYNC, ROLLBACK]) this.send(request);
  }
}
