import pg from "pg";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import type { Instance, Provider } from "../../../src/dependencies/dependency.js";
import { type Entry, provide } from "../support.js";

export async function connect(config: pg.ClientConfig | string | number | undefined) {
  const client = new pg.Client(typeof config === "object" ? config : String(config));
  client.on("error", () => {});
  await client.connect();
  return client;
}

/** A connection that is closed when the test ends. */
export async function session(instance: Instance, query = "") {
  const client = await connect(`${instance.fields.url}${query}`);
  onTestFinished(() => client.end());
  return client;
}

/** The first value of the first row. */
export async function value(client: pg.Client, query: string | pg.QueryConfig) {
  return Object.values((await client.query(query)).rows[0])[0];
}

/** The SQLSTATE with which the call fails, or `ok`. */
export function outcome(call: PromiseLike<unknown>) {
  return call.then(
    () => "ok",
    (error) => error.code ?? error.message,
  );
}

/** One instance with this schema, for all the tests of a `describe`. */
export function sharedInstance(entry: Partial<Entry>, schema: string) {
  let provider: Provider;
  let instance: Instance;
  beforeAll(async () => {
    provider = await provide({ type: "postgres", ...entry });
    instance = await provider.open();
    const client = await connect(instance.fields.url);
    await client.query(schema);
    await client.end();
  });
  afterAll(async () => {
    await instance?.close();
    await provider?.close();
  });
  return () => instance;
}
