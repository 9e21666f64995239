import { cancellable, ignore } from "../abort.js";
import type { Check } from "../check.js";
import { type DatabaseOptions, databaseCheck, expectDatabaseOptions } from "./database.js";

const PING = { ping: 1 };
/**
 * Matches nothing and creates nothing. A secondary refuses it and a locked server stalls it; both answer a ping. Like
 * the other databases' write tests, it does not prove a durable commit.
 */
const WRITE = { update: "health", updates: [{ q: { _id: "never-stored" }, u: { $set: { stored: true } } }] };

interface Reply {
  writeErrors?: { errmsg: string }[];
}

interface Client {
  db(): { command(command: object, options: { signal: AbortSignal }): Promise<Reply> };
  connect(): Promise<unknown>;
  close(): Promise<void>;
}

interface MongodbOptions extends DatabaseOptions<Client> {
  /** The app's `MongoClient`. The check uses the database named in its URL. */
  client: Client;
}

/**
 * Checks MongoDB through its official driver.
 *
 *     mongodbCheck({ client, connect: () => new MongoClient(url, { connectTimeoutMS: 1000 }) })
 */
export function mongodbCheck(options: MongodbOptions): Check {
  expectDatabaseOptions("mongodbCheck", options, "client");
  const { client, connect, writable = true } = options;

  async function ask(target: Client, signal: AbortSignal): Promise<void> {
    const reply = await target.db().command(writable ? WRITE : PING, { signal });
    // The command can succeed while the write in it fails.
    if (reply.writeErrors?.[0]) throw new Error(reply.writeErrors[0].errmsg);
  }

  return databaseCheck(client, connect, {
    shared: (signal) => ask(client, signal),
    async fresh(made, signal) {
      const close = (): Promise<void> => made.close().catch(ignore);
      try {
        // Closing a client leaves a hung handshake's socket open. Waiting it out keeps it within the backlog's limit.
        await made.connect();
        await cancellable(signal, close, () => ask(made, signal));
      } finally {
        await close();
      }
    },
  });
}
